#include <cql/load_balancing.hpp>

#include "policy/rotation.hpp"

namespace cql {
namespace {

class round_robin_policy final : public load_balancing_policy {
public:
    void update(const metadata& cluster, policy_context&) override {
        cluster_ = cluster;
        all_.clear();
        for (const node& member : cluster_->nodes()) all_.add(member);
    }

    const node* pick(const routing_info&, policy_context& context) override { return all_.pick(context); }
    void plan(const routing_info&, policy_context&, std::vector<const node*>& nodes) override {
        all_.plan(nodes);
    }

private:
    std::optional<metadata> cluster_;
    detail::rotation all_;
};

}  // namespace

policy_factory<load_balancing_policy> round_robin() { return make_policy<round_robin_policy>(); }

}  // namespace cql
