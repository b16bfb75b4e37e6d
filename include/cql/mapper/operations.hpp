#pragma once

#include <array>
#include <atomic>
#include <forward_list>
#include <memory>
#include <mutex>

#include <cql/builder/query.hpp>
#include <cql/mapper/call.hpp>
#include <cql/mapper/model.hpp>

namespace cql::detail {

/// The statement of one shape of call, on one session. Thread-safe.
class operation : public std::enable_shared_from_this<operation> {
public:
    operation(const table_model& table, const call_shape& wanted, const metadata& cluster,
              operation* following);

    /// Never waits: until it is prepared for the schema as it now is, the statement is text with values.
    template <class... Values>
    [[nodiscard]] statement bind(const session& db, const Values&... values) {
        if (epoch_.load(std::memory_order_acquire) == db.schema_epoch()) [[likely]]
            return prepared_.load(std::memory_order_acquire)->bind(values...);
        return bind_text(db, lasting(values)...);
    }

    /// On a write, a serial level is for the condition.
    void set_level(statement& made, consistency level) const noexcept;

    const call_shape& shape;
    operation* const next;               ///< In its bucket.
    const std::vector<bool> multi_cell;  ///< For each of `shape.inserted_members`.

private:
    template <class... Values>
    [[gnu::noinline]] statement bind_text(const session& db, const Values&... values) {
        start_preparing(db);
        return query_->bind(values...);
    }
    void start_preparing(const session& db);

    const std::unique_ptr<const built_query> query_;
    std::atomic<std::uint64_t> epoch_{UINT64_MAX};
    std::atomic<const prepared_query*> prepared_{nullptr};
    std::atomic<bool> is_preparing_{false};
    /// Guarded by `is_preparing_`. Earlier ones stay, as another thread may be binding them.
    std::forward_list<prepared_query> versions_;
};

/// What the copies of a mapper share. Thread-safe; finding a known operation takes no lock.
class operation_cache {
public:
    operation_cache(const session& on, table_model mapped);

    [[nodiscard]] operation& find(const call_shape& shape) {
        for (operation* each = bucket_of(shape).load(std::memory_order_acquire); each; each = each->next) {
            if (&each->shape == &shape) return *each;
        }
        return add(shape);
    }

    const session db;
    const table_model table;

private:
    std::atomic<operation*>& bucket_of(const call_shape& shape) noexcept {
        return buckets_[reinterpret_cast<std::uintptr_t>(&shape) / sizeof shape % buckets_.size()];
    }
    operation& add(const call_shape& shape);

    std::array<std::atomic<operation*>, 32> buckets_{};
    std::mutex mutex_;
    std::vector<std::shared_ptr<operation>> operations_;
};

}  // namespace cql::detail
