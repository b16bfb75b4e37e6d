#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace cql::detail {

/// Finds how many requests to keep in flight. More of them raise throughput until the cluster is busy, and
/// after that only latency. So it allows a short queue, which keeps the cluster busy and is far from any
/// timeout, and it halves at a sign of overload.
///
/// It changes once in a round, and judges a round only by the requests that were sent in it.
class concurrency_limit {
public:
    using round_id = std::uint64_t;

    explicit concurrency_limit(std::size_t most) noexcept : most_{most}, limit_{std::min(first, most)} {}

    [[nodiscard]] std::size_t value() const noexcept { return limit_; }

    /// `in_flight` counts the request being sent.
    [[nodiscard]] round_id on_send(std::size_t in_flight) noexcept;
    void on_success(round_id sent_in, std::chrono::nanoseconds latency) noexcept;
    void on_overload(round_id sent_in) noexcept;

private:
    static constexpr std::size_t first = 32;
    static constexpr std::size_t least = 4;

    void begin_round(std::size_t limit) noexcept;

    std::size_t most_;
    std::size_t limit_;
    bool doubling_ = true;  ///< Until it first goes too far.
    std::chrono::nanoseconds unloaded_latency_ = std::chrono::nanoseconds::max();

    round_id first_since_cut_ = 0;
    round_id round_ = 0;
    bool was_reached_ = false;  ///< A limit that is not reached proves nothing, and must not grow.
    std::size_t answers_ = 0;
    std::chrono::nanoseconds total_latency_{};
};

}  // namespace cql::detail
