#include <algorithm>
#include <cmath>
#include <numeric>

#include <cql/latency_histogram.hpp>

namespace cql {

std::chrono::nanoseconds latency_histogram::upper_bound(std::size_t bucket) noexcept {
    const std::size_t shift = std::max<std::size_t>(bucket / 16, 1) - 1;
    return std::chrono::nanoseconds{(bucket - 16 * shift + 1) << shift << 10};
}

std::uint64_t latency_histogram::count() const noexcept {
    return std::reduce(buckets.begin(), buckets.end());
}

std::chrono::nanoseconds latency_histogram::percentile(double percent) const noexcept {
    const auto all = static_cast<double>(count());
    const double rank = std::max(1.0, std::min(std::ceil(all * percent / 100), all));
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
        seen += buckets[bucket];
        if (static_cast<double>(seen) >= rank) return upper_bound(bucket);
    }
    return {};
}

latency_histogram& latency_histogram::operator+=(const latency_histogram& other) noexcept {
    std::ranges::transform(buckets, other.buckets, buckets.begin(), std::plus{});
    total += other.total;
    return *this;
}

latency_histogram latency_histogram::since(const latency_histogram& earlier) const noexcept {
    latency_histogram added{.total = total - earlier.total};
    std::ranges::transform(buckets, earlier.buckets, added.buckets.begin(), std::minus{});
    return added;
}

}  // namespace cql
