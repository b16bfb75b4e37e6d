#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "protocol/answers.hpp"

namespace cql::detail {

/// Whatever waits for an answer on a connection.
class exchange {
public:
    /// The answer, or an error if the connection ended first.
    virtual void on_answer(protocol::answer&& answer) noexcept = 0;

    /// The columns that the answer is expected to have, if any; they must last until it comes.
    const column_set* expected_columns = nullptr;

protected:
    ~exchange() = default;
};

/// The stream ids of one connection, and who waits on each. Id 0 is never used, because servers send errors
/// there that belong to no request.
class stream_table {
public:
    static constexpr std::size_t capacity = INT16_MAX;

    struct slot {
        exchange* receiver = nullptr;  ///< Null for an orphan: a request that nobody waits for any more.
        protocol::opcode asked{};
        bool taken = false;
        bool is_marked = false;
        protocol::stream_id next_free = 0;
    };

    [[nodiscard]] std::size_t taken() const noexcept { return taken_; }
    [[nodiscard]] std::size_t orphans() const noexcept { return orphans_; }

    /// Notes the present orphans, for `marked_orphans` to count those of them that are left.
    void mark_orphans() noexcept {
        for (slot& each : slots_) each.is_marked = each.taken && !each.receiver;
        marked_orphans_ = orphans_;
    }
    [[nodiscard]] std::size_t marked_orphans() const noexcept { return marked_orphans_; }

    /// `taken()` must be below `capacity`.
    protocol::stream_id take(exchange& receiver, protocol::opcode asked) {
        if (first_free_ == 0) [[unlikely]] {
            slots_.resize(std::max<std::size_t>(slots_.size(), 1) + 1);
            first_free_ = static_cast<protocol::stream_id>(slots_.size() - 1);
        }
        const protocol::stream_id id = first_free_;
        first_free_ = std::exchange(slots_[id], {&receiver, asked, true}).next_free;
        ++taken_;
        return id;
    }

    /// Null unless `id` is taken.
    [[nodiscard]] const slot* find(protocol::stream_id id) const noexcept {
        return id > 0 && static_cast<std::size_t>(id) < slots_.size() && slots_[id].taken ? &slots_[id]
                                                                                          : nullptr;
    }

    void abandon(protocol::stream_id id) noexcept {
        slots_[id].receiver = nullptr;
        ++orphans_;
    }

    /// Frees a taken id, and returns who waited on it.
    exchange* release(protocol::stream_id id) noexcept {
        const slot freed = std::exchange(slots_[id], {.next_free = first_free_});
        first_free_ = id;
        --taken_;
        if (!freed.receiver) [[unlikely]] {
            --orphans_;
            if (freed.is_marked) --marked_orphans_;
        }
        return freed.receiver;
    }

    /// Frees every id, and gives each receiver to `visit`, which may abandon others.
    void release_all(const auto& visit) {
        for (std::size_t id = 1; id < slots_.size(); ++id) {
            if (!slots_[id].taken) continue;
            if (exchange* const receiver = release(static_cast<protocol::stream_id>(id))) visit(*receiver);
        }
    }

private:
    std::vector<slot> slots_;
    protocol::stream_id first_free_ = 0;
    std::size_t taken_ = 0;
    std::size_t orphans_ = 0;
    std::size_t marked_orphans_ = 0;
};

}  // namespace cql::detail
