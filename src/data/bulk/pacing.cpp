#include "data/bulk/pacing.hpp"

#include <algorithm>
#include <cmath>

#include "data/bulk/require_option.hpp"

namespace cql::detail {

using std::chrono::nanoseconds;

rate_limiter::rate_limiter(std::optional<double> rows_per_second) : rows_per_second_{rows_per_second} {
    require_option(!rows_per_second || (std::isfinite(*rows_per_second) && *rows_per_second > 0),
                   "rows_per_second must be a positive number; leave it empty for no limit");
}

nanoseconds rate_limiter::wait_at(pacing_clock::time_point now) const noexcept {
    return free_at_ > now ? free_at_ - now : nanoseconds::zero();
}

void rate_limiter::spend(std::size_t rows, pacing_clock::time_point now) noexcept {
    // Timers ring late, so this much unused time is made up for. Any more would come as a burst.
    constexpr std::chrono::milliseconds catch_up{10};
    constexpr std::chrono::duration<double> longest = std::chrono::years{1};
    if (!rows_per_second_) return;
    const std::chrono::duration<double> cost{static_cast<double>(rows) / *rows_per_second_};
    free_at_ = std::max(free_at_, now - catch_up) + std::chrono::ceil<nanoseconds>(std::min(cost, longest));
}

std::size_t rate_limiter::small_share(std::size_t most) const noexcept {
    if (!rows_per_second_) return most;
    return static_cast<std::size_t>(std::clamp(*rows_per_second_ / 10, 1.0, static_cast<double>(most)));
}

std::optional<nanoseconds> retry_schedule::next_pause(pacing_clock::time_point now,
                                                      nanoseconds limit) noexcept {
    constexpr nanoseconds longest = std::chrono::seconds{5};
    pause_ = std::min(2 * pause_, longest);
    if (now - first_try_.value_or(now) + pause_ > limit) return std::nullopt;
    return pause_;
}

}  // namespace cql::detail
