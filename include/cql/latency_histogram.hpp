#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <cql/detail/chrono.hpp>

namespace cql {

/// Durations from a microsecond to two minutes, each known to within 7%. Longer ones count as two minutes.
struct latency_histogram {
    static constexpr std::size_t bucket_count = 384;

    /// Each doubling of the duration has 16 buckets.
    [[nodiscard]] static constexpr std::size_t bucket_of(std::chrono::nanoseconds latency) noexcept {
        const std::uint64_t units = static_cast<std::uint64_t>(latency.count()) >> 10;
        const auto shift = static_cast<std::size_t>(std::bit_width(units | 16)) - 5;
        const std::size_t bucket = 16 * shift + (units >> shift);
        return bucket < bucket_count ? bucket : bucket_count - 1;
    }
    /// What the durations in a bucket are below.
    [[nodiscard]] static std::chrono::nanoseconds upper_bound(std::size_t bucket) noexcept;

    [[nodiscard]] std::uint64_t count() const noexcept;
    /// The duration that `percent` (0 to 100) of them do not exceed; zero if there are none.
    [[nodiscard]] std::chrono::nanoseconds percentile(double percent) const noexcept;

    latency_histogram& operator+=(const latency_histogram& other) noexcept;
    /// What was added since `earlier`, which must be a past state of the same histogram.
    [[nodiscard]] latency_histogram since(const latency_histogram& earlier) const noexcept;

    std::array<std::uint64_t, bucket_count> buckets{};
    std::chrono::duration<double> total{};
};

}  // namespace cql
