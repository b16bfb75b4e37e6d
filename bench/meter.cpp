#include "meter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string>

#include "allocations.hpp"

namespace bench {
namespace {

constexpr std::int64_t warm_up_ns = 150'000'000;
constexpr double buckets_per_e = 100;

static_assert(std::has_single_bit(std::uint64_t{key_count}), "keys are cycled with a mask");

// Two clock readings would be a third of a pipelined request's cost, so only a sample is timed.
// The period is prime so that the sample visits every position in a window of futures.
std::size_t sample_period(const options& options) {
    return options.in_flight == 1 || reads_page(options.work) ? 1 : 17;
}

std::int64_t read_clock(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

// getrusage would also count what the parent process held before exec.
std::int64_t peak_kib() {
    std::ifstream status("/proc/self/status");
    std::int64_t kib = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kib;
    }
    return kib;
}

}  // namespace

void fail(std::string_view why) {
    std::cerr << why << '\n';
    std::_Exit(EXIT_FAILURE);
}

meter::meter(const options& options)
    : key_mask_(reads_page(options.work) ? 0 : key_count - 1),
      sample_period_(sample_period(options)),
      window_(options.in_flight),
      until_window_end_(options.in_flight),
      duration_ns_(std::llround(options.seconds * 1e9)),
      phase_end_ns_(now_ns() + warm_up_ns) {}

std::int64_t meter::now_ns() { return read_clock(CLOCK_MONOTONIC); }

void meter::record_latency(std::int64_t started_ns) {
    const double bucket = std::log(static_cast<double>(now_ns() - started_ns + 1)) * buckets_per_e;
    ++latencies_.at(std::min(static_cast<std::size_t>(bucket), latencies_.size() - 1));
}

// Phases change only after whole windows of `in_flight` answers. Drivers work in batches, and a
// measurement cut in the middle of one would charge for requests that it does not count.
void meter::end_window() {
    until_window_end_ = window_;
    finished_ += window_;
    if (now_ns() < phase_end_ns_) return;
    if (begin_) report(*begin_, read_totals());
    latencies_.fill(0);
    begin_ = read_totals();
    phase_end_ns_ = begin_->wall_ns + duration_ns_;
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

void meter::report(const totals& begin, const totals& end) const {
    const auto per_request = [&](auto amount) {
        return static_cast<double>(amount) / static_cast<double>(end.requests - begin.requests);
    };
    std::cout << R"({"cpu_us":)" << per_request(end.cpu_ns - begin.cpu_ns) / 1e3;
    std::cout << R"(,"per_second":)" << 1e9 / per_request(end.wall_ns - begin.wall_ns);
    std::cout << R"(,"p50_us":)" << latency_us(0.5) << R"(,"p99_us":)" << latency_us(0.99);
    std::cout << R"(,"allocations":)" << per_request(end.allocations - begin.allocations);
    std::cout << R"(,"peak_kib":)" << peak_kib() << "}\n" << std::flush;
    std::_Exit(EXIT_SUCCESS);  // requests are still in flight, so nothing may be torn down
}

}  // namespace bench
