#include "data/bulk/pacing.hpp"

#include <algorithm>
#include <cmath>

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

bool signals_overload(const error& cause) noexcept {
    const std::error_code code = cause.code();
    return code == errc::timeout || code == errc::write_timeout || code == errc::read_timeout ||
           code == errc::server_overloaded || code == errc::overloaded;
}

bool is_transient(const error& cause) noexcept {
    const std::error_code code = cause.code();
    return signals_overload(cause) || code == errc::unavailable || code == errc::no_node_available ||
           code == errc::bootstrapping || code == errc::connection_lost || code == errc::malformed_message ||
           code == errc::unprepared || code == errc::rate_limited;
}

std::optional<nanoseconds> retry_schedule::next_pause(pacing_clock::time_point now,
                                                      nanoseconds limit) noexcept {
    constexpr nanoseconds longest = std::chrono::seconds{5};
    pause_ = std::min(2 * pause_, longest);
    if (now - first_try_.value_or(now) + pause_ > limit) return std::nullopt;
    return pause_;
}

void require_option(bool holds, const char* problem) {
    if (!holds) throw error{errc::invalid_argument, problem};
}

}  // namespace cql::detail
