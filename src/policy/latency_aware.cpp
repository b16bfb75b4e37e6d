#include <algorithm>
#include <map>

#include <cql/load_balancing.hpp>

#include "policy/child.hpp"

namespace cql {
namespace {

using namespace std::chrono_literals;
using seconds = std::chrono::duration<double>;
using instant = std::chrono::steady_clock::time_point;

class latency_aware_policy final : public load_balancing_policy {
public:
    latency_aware_policy(const policy_factory<load_balancing_policy>& child, latency_limits limits)
        : child_{detail::instantiate(child)}, limits_{limits} {}

    void update(const metadata& cluster, policy_context& context) override {
        child_->update(cluster, context);
        std::map<uuid, score> earlier;
        for (const score& each : scores_) earlier.emplace(each.host_id, each);
        std::vector<score> scores;
        for (const node& member : cluster.nodes()) {
            score& kept = scores.emplace_back(earlier[member.host_id]);
            kept.host_id = member.host_id;
            kept.away = child_->distance_to(member);
        }
        scores_ = std::move(scores);
        if (!watch_) watch_ = context.watch_attempts([this](const finished_attempt& each) { learn(each); });
    }

    [[nodiscard]] distance distance_to(const node& member) const override {
        return scores_[member.index].away;
    }

    const node* pick(const routing_info& request, policy_context& context) override {
        if (const instant now = context.now(); now >= next_judgement_) judge(now);
        const node* const first = child_->pick(request, context);
        return first && scores_[first->index].is_slow && !request.conditional ? nullptr : first;
    }

    void plan(const routing_info& request, policy_context& context,
              std::vector<const node*>& nodes) override {
        const auto start = std::ssize(nodes);
        child_->plan(request, context, nodes);
        if (request.conditional) return;
        const auto is_remote = [&](const node* each) { return distance_to(*each) == distance::remote; };
        const auto end_of_local = std::find_if(nodes.begin() + start, nodes.end(), is_remote);
        std::stable_partition(nodes.begin() + start, end_of_local,
                              [&](const node* each) { return !scores_[each->index].is_slow; });
    }

private:
    /// So many answers make an average, and it remembers about as many.
    static constexpr std::size_t samples_needed = 20;

    struct score {
        uuid host_id;
        distance away = distance::local;
        seconds average{};
        std::size_t samples = 0;
        instant last_heard;
        bool heard = false;  ///< Since the last judgement.
        bool is_slow = false;
    };

    void learn(const finished_attempt& attempt) {
        score& own = scores_[attempt.node.index];
        // A node that refuses quickly is not a fast one.
        if (attempt.error && attempt.latency < own.average) return;
        if (attempt.error && own.samples == 0 && attempt.error->code() != errc::timeout) return;
        own.samples = std::min(own.samples + 1, samples_needed);
        own.average += (attempt.latency - own.average) / static_cast<double>(own.samples);
        own.heard = true;
    }

    void judge(instant now) {
        next_judgement_ = now + 100ms;
        seconds best = seconds::max();
        for (score& each : scores_) {
            if (std::exchange(each.heard, false)) each.last_heard = now;
            if (now - each.last_heard > limits_.forget_after) each = {each.host_id, each.away};
            if (each.samples == samples_needed && each.away <= distance::local)
                best = std::min(best, each.average);
        }
        for (score& each : scores_)
            each.is_slow = each.samples == samples_needed && each.average > limits_.slow_factor * best + 1ms;
    }

    std::unique_ptr<load_balancing_policy> child_;
    latency_limits limits_;
    std::vector<score> scores_;  ///< Indexed like the nodes.
    instant next_judgement_;
    attempt_watch watch_;
};

}  // namespace

policy_factory<load_balancing_policy> latency_aware(policy_factory<load_balancing_policy> child,
                                                    latency_limits limits) {
    detail::require_child(child, "latency_aware", "token_aware(dc_aware())");
    if (limits.slow_factor >= 1 && limits.forget_after > 0s)
        return make_policy<latency_aware_policy>(std::move(child), limits);
    throw error{errc::bad_config,
                "latency_aware needs a slow_factor of 1 or more, and a forget_after above zero"};
}

}  // namespace cql
