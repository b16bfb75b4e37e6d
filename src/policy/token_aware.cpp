#include <algorithm>

#include <cql/load_balancing.hpp>

#include "policy/child.hpp"

namespace cql {
namespace {

class token_aware_policy final : public load_balancing_policy {
public:
    explicit token_aware_policy(const policy_factory<load_balancing_policy>& child)
        : child_{detail::instantiate(child)} {}

    void update(const metadata& cluster, policy_context& context) override {
        child_->update(cluster, context);
        std::vector<distance> distances;
        distances.reserve(cluster.nodes().size());
        for (const node& member : cluster.nodes()) distances.push_back(child_->distance_to(member));
        distances_ = std::move(distances);
        has_nearest_ = std::ranges::contains(distances_, distance::nearest);
    }

    [[nodiscard]] distance distance_to(const node& member) const override { return distances_[member.index]; }

    const node* pick(const routing_info& request, policy_context& context) override {
        candidates_.clear();
        if (has_nearest_ && !request.conditional) add_replicas(request, context, is_nearest, candidates_);
        if (candidates_.empty()) add_replicas(request, context, is_not_remote, candidates_);
        const std::size_t count = candidates_.size();
        if (count == 0) return child_->pick(request, context);
        if (count == 1 || request.conditional) return candidates_.front();

        const std::size_t first = context.random(count);
        const std::size_t other = context.random(count - 1);
        const node* const a = candidates_[first];
        const node* const b = candidates_[other < first ? other : other + 1];
        return context.in_flight(*b) < context.in_flight(*a) ? b : a;
    }

    void plan(const routing_info& request, policy_context& context,
              std::vector<const node*>& nodes) override {
        if (request.conditional) {
            // Whatever their racks, all clients must agree on the order.
            add_replicas(request, context, is_not_remote, nodes);
        } else {
            for (const distance tier : {distance::nearest, distance::local}) {
                const auto start = std::ssize(nodes);
                add_replicas(request, context, [&](distance away) { return away == tier; }, nodes);
                const auto count = std::ssize(nodes) - start;
                const auto first = start + static_cast<std::ptrdiff_t>(count > 1 ? context.random(count) : 0);
                std::rotate(nodes.begin() + start, nodes.begin() + first, nodes.end());
            }
        }
        child_->plan(request, context, nodes);
    }

private:
    static constexpr auto is_nearest = [](distance away) { return away == distance::nearest; };
    static constexpr auto is_not_remote = [](distance away) { return away <= distance::local; };

    /// Those that are up, and at a distance that `suits`.
    void add_replicas(const routing_info& request, const policy_context& context, auto suits,
                      std::vector<const node*>& nodes) const {
        for (const node* const replica : request.replicas) {
            if (suits(distance_to(*replica)) && context.is_up(*replica)) nodes.push_back(replica);
        }
    }

    std::unique_ptr<load_balancing_policy> child_;
    std::vector<distance> distances_;
    bool has_nearest_ = false;
    std::vector<const node*> candidates_;
};

}  // namespace

policy_factory<load_balancing_policy> token_aware(policy_factory<load_balancing_policy> child) {
    detail::require_child(child, "token_aware", "dc_aware()");
    return make_policy<token_aware_policy>(std::move(child));
}

}  // namespace cql
