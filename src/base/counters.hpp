#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include <cql/error.hpp>
#include <cql/latency_histogram.hpp>

#include "base/error_codes.hpp"

namespace cql::detail {

/// A number that one loop changes and any thread reads. With a single writer it needs no locked instruction.
class counter {
public:
    void operator+=(std::uint64_t amount) noexcept {
        value_.store(get() + amount, std::memory_order_relaxed);
    }
    void operator++() noexcept { *this += 1; }
    void operator-=(std::uint64_t amount) noexcept {
        value_.store(get() - amount, std::memory_order_relaxed);
    }
    void operator--() noexcept { *this -= 1; }
    [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// The same for a `latency_histogram`.
class latency_counter {
public:
    void add(std::chrono::nanoseconds latency) noexcept {
        ++buckets_[latency_histogram::bucket_of(latency)];
        total_ += static_cast<std::uint64_t>(latency.count()) >> unit_shift;
    }

    [[nodiscard]] latency_histogram get() const noexcept {
        latency_histogram copy{.total = std::chrono::duration<double, std::nano>{1 << unit_shift} *
                                        static_cast<double>(total_.get())};
        std::ranges::transform(buckets_, copy.buckets.begin(), &counter::get);
        return copy;
    }

private:
    /// In nanoseconds, the total of a loop with 10,000 requests in flight would overflow in three weeks.
    static constexpr int unit_shift = 8;

    counter total_;
    std::array<counter, latency_histogram::bucket_count> buckets_;
};

/// Failures by their code. Any thread may add to it.
class error_counter {
public:
    void add(const error& failure) {
        const std::lock_guard lock{mutex_};
        ++counts_[errc_of(failure)];
    }

    /// Adds its counts to `totals`, and returns their sum.
    std::uint64_t add_to(std::map<errc, std::uint64_t>& totals) const {
        const std::lock_guard lock{mutex_};
        std::uint64_t sum = 0;
        for (const auto& [code, count] : counts_) {
            totals[code] += count;
            sum += count;
        }
        return sum;
    }

private:
    mutable std::mutex mutex_;
    std::map<errc, std::uint64_t> counts_;
};

}  // namespace cql::detail
