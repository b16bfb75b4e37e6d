#include <optional>
#include <set>

#include <fmt/core.h>

#include <cql/error.hpp>
#include <cql/load_balancing.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

std::string quoted_list(const std::set<std::string>& names) {
    return detail::join(names, [](const std::string& name) { return fmt::format("\"{}\"", name); });
}

/// `configured` if the cluster has it, or else the one that the contact points are in.
std::string choose_datacenter(const std::string& configured, const std::vector<node>& nodes) {
    std::set<std::string> all;
    std::set<std::string> contacted;
    for (const node& member : nodes) {
        all.insert(member.datacenter);
        if (member.is_contact_point) contacted.insert(member.datacenter);
    }
    if (all.contains(configured)) return configured;
    if (!configured.empty()) {
        throw error{errc::bad_config,
                    fmt::format("the cluster has no datacenter \"{}\" (letter case matters); it has {}",
                                configured, quoted_list(all))};
    }
    if (contacted.size() != 1) {
        throw error{
            errc::bad_config,
            fmt::format("the contact points are not all in one datacenter; name the local one, with ?dc= or "
                        "config::local_datacenter(), from {}",
                        quoted_list(all))};
    }
    return *contacted.begin();
}

class dc_aware_policy final : public load_balancing_policy {
public:
    explicit dc_aware_policy(std::string datacenter) : datacenter_{std::move(datacenter)} {}

    void update(const metadata& cluster) override {
        if (!cluster_) datacenter_ = choose_datacenter(datacenter_, cluster.nodes());
        cluster_ = cluster;
        local_.clear();
        for (const node& member : cluster_->nodes()) {
            if (distance_to(member) == distance::local) local_.push_back(&member);
        }
    }

    [[nodiscard]] distance distance_to(const node& member) const override {
        return member.datacenter == datacenter_ ? distance::local : distance::ignored;
    }

    const node* pick(const routing_info&, policy_context& context) override {
        for (std::size_t tries = local_.size(); tries > 0; --tries) {
            if (const node* const next = local_[advance()]; context.is_up(*next)) return next;
        }
        return nullptr;
    }

    void plan(const routing_info&, policy_context&, std::vector<const node*>& nodes) override {
        const auto first = local_.begin() + static_cast<std::ptrdiff_t>(advance());
        nodes.insert(nodes.end(), first, local_.end());
        nodes.insert(nodes.end(), local_.begin(), first);
    }

private:
    std::size_t advance() noexcept { return turn_ = turn_ + 1 < local_.size() ? turn_ + 1 : 0; }

    std::string datacenter_;
    std::optional<metadata> cluster_;
    std::vector<const node*> local_;
    std::size_t turn_ = 0;
};

}  // namespace

policy_factory<load_balancing_policy> dc_aware(std::string local_datacenter) {
    return make_policy<dc_aware_policy>(std::move(local_datacenter));
}

}  // namespace cql
