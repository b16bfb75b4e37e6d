// One way of measuring, shared by every C++ client. rust/src/meter.rs is its twin.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "options.hpp"
#include "workload.hpp"

namespace bench {

/// One request in flight.
struct ticket {
    std::int64_t key = 0;         ///< The partition key to bind.
    std::int64_t started_ns = 0;  ///< Zero unless this request's latency is sampled.
};

/// Warms up, measures for `options.seconds`, prints one line of JSON and ends the process, so a
/// client simply issues requests for ever. CPU time and allocations are those of all threads.
///
/// Threads: not synchronised. With callbacks, issue the first requests from the driver's thread.
class meter {
public:
    explicit meter(const options& options);

    /// Call just before binding a request's values.
    [[nodiscard]] ticket start() {
        ticket request{.key = started_++ & key_mask_};
        if (--until_sample_ == 0) {
            until_sample_ = sample_period_;
            request.started_ns = now_ns();
        }
        return request;
    }

    /// Call once the answer has been read and checked. The last call does not return.
    void finish(ticket request) {
        if (request.started_ns != 0) record_latency(request.started_ns);
        if (--until_window_end_ == 0) end_window();
    }

private:
    struct totals {
        std::int64_t wall_ns;
        std::int64_t cpu_ns;
        std::uint64_t allocations;
        std::uint64_t requests;
    };

    static std::int64_t now_ns();
    void record_latency(std::int64_t started_ns);
    void end_window();
    [[nodiscard]] totals read_totals() const;
    [[nodiscard]] double latency_us(double quantile) const;
    [[noreturn]] void report(const totals& begin, const totals& end) const;

    std::int64_t started_ = 0;
    std::int64_t key_mask_;
    std::size_t sample_period_;
    std::size_t until_sample_ = 1;
    std::size_t window_;
    std::size_t until_window_end_;
    std::uint64_t finished_ = 0;
    std::int64_t duration_ns_;
    std::int64_t phase_end_ns_;
    std::optional<totals> begin_;                  // empty while warming up
    std::array<std::uint32_t, 3000> latencies_{};  // counts by logarithm, each bucket 1% wide
};

}  // namespace bench
