#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>

#include "session/prepared_statement.hpp"

namespace cql::detail {

/// A session's prepared statements by their text and keyspace. The least recently used go when it is full.
/// Thread-safe.
///
/// A table that is dropped and made again keeps its statements' ids, whatever its columns' types now are. So
/// each ALTER or DROP begins a new epoch, in which a statement is prepared again before its first use.
class prepared_cache {
public:
    prepared_cache();
    ~prepared_cache();

    /// Tells this session's statements from others'.
    [[nodiscard]] std::uint64_t session_id() const noexcept { return session_id_; }
    [[nodiscard]] std::uint64_t epoch() const noexcept { return epoch_.load(std::memory_order_relaxed); }
    void begin_epoch() noexcept { epoch_.fetch_add(1, std::memory_order_relaxed); }

    /// Null unless it is there and checked in this epoch.
    [[nodiscard]] ref<const prepared_statement> find(const statement_key& key);
    /// Records a server's answer to a PREPARE that was sent in the epoch `asked_in`.
    ref<const prepared_statement> store(const statement_key& key, protocol::prepared answer,
                                        std::uint64_t asked_in);

private:
    struct generations;

    const std::uint64_t session_id_;
    std::atomic<std::uint64_t> epoch_{1};
    std::mutex mutex_;
    std::unique_ptr<generations> entries_;
};

}  // namespace cql::detail
