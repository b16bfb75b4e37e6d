#include <algorithm>

#include <cql/latency_histogram.hpp>
#include <cql/speculation.hpp>

namespace cql {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

class constant_speculation_policy final : public speculation_policy {
public:
    constant_speculation_policy(nanoseconds delay, std::size_t extra_nodes)
        : delay_{delay}, extra_nodes_{extra_nodes} {}

    std::optional<nanoseconds> delay(std::size_t so_far, policy_context&) override {
        return so_far < extra_nodes_ ? std::optional{delay_} : std::nullopt;
    }

private:
    nanoseconds delay_;
    std::size_t extra_nodes_;
};

class percentile_policy final : public speculation_policy {
public:
    percentile_policy(double percent, std::size_t extra_nodes)
        : percent_{percent}, extra_nodes_{extra_nodes} {}

    std::optional<nanoseconds> delay(std::size_t so_far, policy_context& context) override {
        if (!watch_) watch_ = context.watch_attempts([this](const finished_attempt& each) { learn(each); });
        return so_far < extra_nodes_ ? std::optional{delay_} : std::nullopt;
    }

private:
    static constexpr std::size_t first_window = 100;
    static constexpr std::size_t window = 1000;

    void learn(const finished_attempt& attempt) {
        // A refusal is quick, and says nothing of how long an answer takes.
        if (attempt.error && attempt.error->code() != errc::timeout) return;
        ++recent_.buckets[latency_histogram::bucket_of(attempt.latency)];
        ++seen_;
        if (seen_ != first_window && seen_ % window != 0) return;
        delay_ = std::max<nanoseconds>(recent_.percentile(percent_), 1ms);
        if (seen_ != first_window) recent_ = {};
    }

    double percent_;
    std::size_t extra_nodes_;
    nanoseconds delay_ = 2s;
    latency_histogram recent_;
    std::size_t seen_ = 0;
    attempt_watch watch_;
};

}  // namespace

policy_factory<speculation_policy> no_speculation() { return constant_speculation({}, 0); }

policy_factory<speculation_policy> constant_speculation(nanoseconds delay, std::size_t extra_nodes) {
    if (delay < 0s) throw error{errc::bad_config, "the delay of constant_speculation cannot be negative"};
    return make_policy<constant_speculation_policy>(delay, extra_nodes);
}

policy_factory<speculation_policy> percentile_speculation(double percent, std::size_t extra_nodes) {
    if (percent >= 50 && percent <= 100) return make_policy<percentile_policy>(percent, extra_nodes);
    throw error{errc::bad_config, "percentile_speculation takes a percentage from 50 to 100, such as 99"};
}

}  // namespace cql
