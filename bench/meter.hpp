// One way of measuring, shared by every C++ client. The clients in other languages each have its twin.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include "options.hpp"
#include "workload.hpp"

namespace bench {

/// One request in flight.
struct ticket {
    std::int64_t key = 0;         ///< The partition key to bind.
    std::int64_t started_ns = 0;  ///< Zero unless this request's latency is sampled.
};

/// Warms up, measures for `options.seconds`, prints one line of JSON and ends the process, so a client simply
/// issues requests for ever. CPU time and allocations are those of all threads. Make it just before
/// connecting; after `connected`, any thread may call any member.
class meter {
public:
    explicit meter(const options& options) : options_{options} {}

    /// Call once the statement is prepared. It begins the warm-up.
    void connected();

    /// Adds finished requests. The last call does not return.
    void count(std::uint64_t requests);
    void record_latency(std::int64_t started_ns);

    /// Calls `send` at the rate of the options. A ticket has the time at which its request was due, so a
    /// driver that holds the caller up is charged for that. Hand each to `finish_paced`.
    [[noreturn]] void pace(const std::function<void(ticket)>& send) const;
    void finish_paced(ticket request) {
        record_latency(request.started_ns);
        count(1);
    }

    /// Measures doing nothing, which counts as one request.
    [[noreturn]] void idle();

    [[nodiscard]] static std::int64_t now_ns();

private:
    friend class lane;

    struct totals {
        std::int64_t wall_ns;
        std::int64_t cpu_ns;
        std::uint64_t allocations;
        std::uint64_t requests;
    };

    void begin_measuring();
    [[nodiscard]] totals read_totals() const;
    [[nodiscard]] double latency_us(double quantile) const;
    [[noreturn]] void report() const;

    const options& options_;
    std::int64_t made_ns_ = now_ns();
    std::int64_t connect_ns_ = 0;
    std::atomic<std::uint64_t> finished_ = 0;
    std::atomic<std::int64_t> phase_end_ns_ = 0;
    std::mutex phase_change_;
    std::optional<totals> begin_;                               // empty while warming up
    std::array<std::atomic<std::uint32_t>, 3000> latencies_{};  // counts by logarithm, each bucket 1% wide
};

/// One thread's share of the requests in flight. It is not synchronised, and goes to the meter only once for
/// each window of them: drivers work in batches, and a measurement cut in the middle of one would charge for
/// requests that it does not count.
class lane {
public:
    explicit lane(meter& shared);

    [[nodiscard]] std::size_t window() const { return window_; }

    /// Call just before binding a request's values.
    [[nodiscard]] ticket start() {
        ticket request{.key = started_++ & key_mask_};
        if (--until_sample_ == 0) {
            until_sample_ = sample_period_;
            request.started_ns = meter::now_ns();
        }
        return request;
    }

    /// Call once the answer has been read and checked.
    void finish(ticket request) {
        if (request.started_ns != 0) meter_.record_latency(request.started_ns);
        if (--until_window_end_ == 0) meter_.count(until_window_end_ = window_);
    }

private:
    meter& meter_;
    std::int64_t started_ = 0;
    std::int64_t key_mask_;
    std::size_t sample_period_;
    std::size_t until_sample_ = 1;
    std::size_t window_;
    std::size_t until_window_end_ = window_;
};

/// Runs `body`, which must not return, on so many threads, of which the caller's is one.
[[noreturn]] void run_on_threads(std::size_t threads, const std::function<void()>& body);

/// Leaves the work to the driver's threads.
[[noreturn]] void sleep_for_ever();

}  // namespace bench
