#include <algorithm>

#include <cql/error.hpp>
#include <cql/load_balancing.hpp>

namespace cql {
namespace {

class token_aware_policy final : public load_balancing_policy {
public:
    explicit token_aware_policy(const policy_factory<load_balancing_policy>& child) : child_{child()} {}

    void update(const metadata& cluster) override {
        child_->update(cluster);
        std::vector<distance> distances;
        distances.reserve(cluster.nodes().size());
        for (const node& member : cluster.nodes()) distances.push_back(child_->distance_to(member));
        distances_ = std::move(distances);
    }

    [[nodiscard]] distance distance_to(const node& member) const override { return distances_[member.index]; }

    const node* pick(const routing_info& request, policy_context& context) override {
        candidates_.clear();
        add_usable_replicas(request, context, candidates_);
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
        const auto start = std::ssize(nodes);
        add_usable_replicas(request, context, nodes);
        if (const auto count = std::ssize(nodes) - start; count > 1 && !request.conditional) {
            const auto first = start + static_cast<std::ptrdiff_t>(context.random(count));
            std::rotate(nodes.begin() + start, nodes.begin() + first, nodes.end());
        }
        child_->plan(request, context, nodes);
    }

private:
    void add_usable_replicas(const routing_info& request, const policy_context& context,
                             std::vector<const node*>& nodes) const {
        for (const node* const replica : request.replicas) {
            if (distance_to(*replica) == distance::local && context.is_up(*replica)) nodes.push_back(replica);
        }
    }

    std::unique_ptr<load_balancing_policy> child_;
    std::vector<distance> distances_;
    std::vector<const node*> candidates_;
};

}  // namespace

policy_factory<load_balancing_policy> token_aware(policy_factory<load_balancing_policy> child) {
    if (!child)
        throw error{errc::bad_config, "token_aware needs a policy to fall back on, such as dc_aware()"};
    return make_policy<token_aware_policy>(std::move(child));
}

}  // namespace cql
