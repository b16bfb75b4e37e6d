#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include <cql/token.hpp>

namespace cql::detail {

/// Gives writes timestamps, in microseconds, that follow the wall clock but rise strictly within a
/// partition, also when that clock steps back. Thread-safe.
///
/// One counter for all writes would run ahead of the clock above a million writes a second, and then beat
/// later writes of other clients. So partitions share one of many counters, chosen by token.
class write_clock {
public:
    using time_point = std::chrono::system_clock::time_point;
    using stamp_time = std::chrono::sys_time<std::chrono::microseconds>;

    [[nodiscard]] stamp_time next(const token& partition, time_point now) noexcept {
        const std::int64_t earliest = std::max(microseconds(now), last_unplaced_.load() + 1);
        const std::int64_t stamp = advance(by_token_[partition.prefix() % by_token_.size()], earliest);
        raise(highest_, stamp);
        return stamp_time{std::chrono::microseconds{stamp}};
    }

    /// For a write that may touch any partition: later than all before it, and earlier than all after it.
    [[nodiscard]] stamp_time next(time_point now) noexcept {
        const std::int64_t stamp = advance(highest_, microseconds(now));
        raise(last_unplaced_, stamp);
        return stamp_time{std::chrono::microseconds{stamp}};
    }

private:
    using counter = std::atomic<std::int64_t>;

    static std::int64_t microseconds(time_point time) noexcept {
        return std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
    }
    static std::int64_t advance(counter& last, std::int64_t earliest) noexcept {
        std::int64_t seen = last.load();
        while (!last.compare_exchange_weak(seen, std::max(earliest, seen + 1))) {
        }
        return std::max(earliest, seen + 1);
    }
    static void raise(counter& mark, std::int64_t stamp) noexcept {
        std::int64_t seen = mark.load();
        while (seen < stamp && !mark.compare_exchange_weak(seen, stamp)) {
        }
    }

    std::array<counter, 512> by_token_{};
    counter highest_{0};
    counter last_unplaced_{0};
};

}  // namespace cql::detail
