#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

/// When the bulk writer and the scanner may send, and send again.
namespace cql::detail {

using pacing_clock = std::chrono::steady_clock;

/// Spreads rows evenly over time.
class rate_limiter {
public:
    /// With none there is no limit. Throws `errc::invalid_argument` unless it is a positive number.
    explicit rate_limiter(std::optional<double> rows_per_second);

    /// How long until more may go; zero if they may now.
    [[nodiscard]] std::chrono::nanoseconds wait_at(pacing_clock::time_point now) const noexcept;
    void spend(std::size_t rows, pacing_clock::time_point now) noexcept;
    /// The rows of a tenth of a second, from 1 to `most`: as many as are worth holding.
    [[nodiscard]] std::size_t small_share(std::size_t most) const noexcept;

private:
    std::optional<double> rows_per_second_;
    pacing_clock::time_point free_at_ = pacing_clock::time_point::min();
};

/// The tries of one request.
class retry_schedule {
public:
    void note_try(pacing_clock::time_point now) noexcept { first_try_ = first_try_.value_or(now); }
    /// The pause before the next, which doubles each time; none if that would start later than `limit` after
    /// the first.
    [[nodiscard]] std::optional<std::chrono::nanoseconds> next_pause(pacing_clock::time_point now,
                                                                     std::chrono::nanoseconds limit) noexcept;

private:
    std::optional<pacing_clock::time_point> first_try_;
    std::chrono::nanoseconds pause_ = std::chrono::milliseconds{10};
};

}  // namespace cql::detail
