#include <functional>

#include <cql/load_balancing.hpp>

#include "policy/child.hpp"

namespace cql {
namespace {

/// The driver passes over nodes that have no pool, so only the distances need filtering.
class filter_policy final : public load_balancing_policy {
public:
    filter_policy(const policy_factory<load_balancing_policy>& child, std::function<bool(const node&)> keep)
        : child_{detail::instantiate(child)}, keep_{std::move(keep)} {}

    void update(const metadata& cluster, policy_context& context) override {
        child_->update(cluster, context);
    }

    [[nodiscard]] distance distance_to(const node& member) const override {
        return keep_(member) ? child_->distance_to(member) : distance::ignored;
    }

    const node* pick(const routing_info& request, policy_context& context) override {
        return child_->pick(request, context);
    }
    void plan(const routing_info& request, policy_context& context,
              std::vector<const node*>& nodes) override {
        child_->plan(request, context, nodes);
    }

private:
    std::unique_ptr<load_balancing_policy> child_;
    std::function<bool(const node&)> keep_;
};

}  // namespace

policy_factory<load_balancing_policy> node_filter(policy_factory<load_balancing_policy> child,
                                                  std::function<bool(const node&)> keep) {
    detail::require_child(child, "node_filter", "dc_aware()");
    if (!keep) throw error{errc::bad_config, "node_filter needs a function that says which nodes to keep"};
    return make_policy<filter_policy>(std::move(child), std::move(keep));
}

}  // namespace cql
