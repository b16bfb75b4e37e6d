#include "meter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <numeric>
#include <string>
#include <thread>

#include <unistd.h>

#include "allocations.hpp"
#include "peak_memory.hpp"

namespace bench {
namespace {

constexpr double buckets_per_e = 100;
constexpr std::int64_t ns_per_second = 1'000'000'000;

static_assert(std::has_single_bit(std::uint64_t{key_count}), "keys are cycled with a mask");

// Two clock readings would be a third of a pipelined request's cost, so only a sample is timed.
// The period is prime so that the sample visits every position in a window of futures.
std::size_t sample_period(const options& options) {
    return options.in_flight == 1 || options.rows > 1 ? 1 : 17;
}

std::int64_t to_ns(double seconds) { return std::llround(seconds * ns_per_second); }

std::int64_t read_clock(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return (now.tv_sec * ns_per_second) + now.tv_nsec;
}

void sleep_until(std::int64_t due_ns) {
    const timespec due{.tv_sec = due_ns / ns_per_second, .tv_nsec = due_ns % ns_per_second};
    while (meter::now_ns() < due_ns) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
}

}  // namespace

void fail(std::string_view why) {
    std::cerr << why << '\n';
    std::_Exit(EXIT_FAILURE);
}

std::int64_t meter::now_ns() { return read_clock(CLOCK_MONOTONIC); }

void meter::connected() {
    connect_ns_ = now_ns() - made_ns_;
    phase_end_ns_ = now_ns() + to_ns(options_.warm_up);
    if (options_.requests != 0) begin_measuring();
}

void meter::record_latency(std::int64_t started_ns) {
    const double bucket = std::log(static_cast<double>(now_ns() - started_ns + 1)) * buckets_per_e;
    ++latencies_.at(std::min(static_cast<std::size_t>(bucket), latencies_.size() - 1));
}

void meter::count(std::uint64_t requests) {
    finished_ += requests;
    const auto is_phase_over = [this] {
        return options_.requests != 0 ? finished_ >= options_.requests : now_ns() >= phase_end_ns_;
    };
    if (!is_phase_over()) return;
    const std::scoped_lock one_thread{phase_change_};
    if (!is_phase_over()) return;
    if (begin_) report();
    begin_measuring();
}

void meter::pace(const std::function<void(ticket)>& send) const {
    const std::int64_t first_ns = now_ns();
    for (std::int64_t sent = 0;; ++sent) {
        const std::int64_t due_ns = first_ns + (sent * (ns_per_second / options_.rate));
        sleep_until(due_ns);
        send({.key = sent % key_count, .started_ns = due_ns});
    }
}

void meter::idle() {
    for (;;) {
        sleep_until(phase_end_ns_);
        count(1);
    }
}

void meter::begin_measuring() {
    for (std::atomic<std::uint32_t>& bucket : latencies_) bucket = 0;
    begin_ = read_totals();
    phase_end_ns_ = begin_->wall_ns + to_ns(options_.seconds);
}

meter::totals meter::read_totals() const {
    return {.wall_ns = now_ns(),
            .cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID),
            .allocations = allocation_count(),
            .requests = finished_};
}

double meter::latency_us(double quantile) const {
    double remaining = quantile * std::accumulate(latencies_.begin(), latencies_.end(), 0.0);
    double bucket = 0;
    for (const std::uint32_t count : latencies_) {
        remaining -= count;
        if (remaining <= 0) break;
        ++bucket;
    }
    return std::exp((bucket + 0.5) / buckets_per_e) / 1e3;
}

void meter::report() const {
    const totals& begin = *begin_;
    const totals end = read_totals();
    const auto per_request = [&](auto amount) {
        return static_cast<double>(amount) / static_cast<double>(end.requests - begin.requests);
    };
    std::cout << R"({"cpu_us":)" << per_request(end.cpu_ns - begin.cpu_ns) / 1e3;
    std::cout << R"(,"per_second":)" << 1e9 / per_request(end.wall_ns - begin.wall_ns);
    std::cout << R"(,"p50_us":)" << latency_us(0.5) << R"(,"p99_us":)" << latency_us(0.99);
    std::cout << R"(,"p999_us":)" << latency_us(0.999);
    std::cout << R"(,"allocations":)" << per_request(end.allocations - begin.allocations);
    std::cout << R"(,"connect_ms":)" << static_cast<double>(connect_ns_) / 1e6;
    std::cout << R"(,"peak_kib":)" << peak_kib() << "}\n" << std::flush;
    std::_Exit(EXIT_SUCCESS);  // requests are still in flight, so nothing may be torn down
}

lane::lane(meter& shared)
    : meter_{shared},
      key_mask_{shared.options_.what == work::page ? 0 : key_count - 1},
      sample_period_{sample_period(shared.options_)},
      window_{shared.options_.in_flight / shared.options_.threads} {}

void run_on_threads(std::size_t threads, const std::function<void()>& body) {
    for (std::size_t started = 1; started < threads; ++started) std::thread{body}.detach();
    body();
    fail("a thread ran out of work");
}

void sleep_for_ever() {
    for (;;) pause();
}

}  // namespace bench
