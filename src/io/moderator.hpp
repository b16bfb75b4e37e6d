#pragma once

#include <algorithm>
#include <cstddef>

#include "io/timer.hpp"

namespace cql::io {

/// Decides when a loop should rest before it reads again. While answers trickle in, each costs a wake-up, a
/// read and a write of its own; after a rest several share them. A rest is short beside the latency that
/// requests have anyway, and is taken only if enough are in flight for it to gather some.
class moderator {
public:
    void on_send() noexcept { ++in_flight_; }
    void on_end(duration latency) noexcept {
        --in_flight_;
        ++seen_.answers;
        seen_.least_latency = std::min(seen_.least_latency, latency);
    }
    void on_read(std::size_t bytes, instant time) noexcept {
        if (seen_.bytes == 0) seen_.first_read = time;
        seen_.bytes += bytes;
    }

    [[nodiscard]] std::size_t in_flight() const noexcept { return in_flight_; }
    [[nodiscard]] bool is_crowded() const noexcept { return in_flight_ >= least_crowd; }

    /// Until when to rest, if at all, judging by what has come since the last call.
    [[nodiscard]] std::optional<instant> end_of_rest() noexcept;

private:
    static constexpr std::size_t least_crowd = 32;

    struct traffic {
        std::size_t answers = 0;
        std::size_t bytes = 0;
        duration least_latency = duration::max();
        instant first_read;
    };

    std::size_t in_flight_ = 0;
    traffic seen_;
};

}  // namespace cql::io
