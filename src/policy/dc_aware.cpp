#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include <cql/error.hpp>
#include <cql/load_balancing.hpp>

#include "base/text.hpp"
#include "policy/rotation.hpp"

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

void require_rack(const std::string& rack, const std::string& datacenter, const std::vector<node>& nodes) {
    std::set<std::string> all;
    for (const node& member : nodes) {
        if (member.datacenter == datacenter) all.insert(member.rack);
    }
    if (all.contains(rack)) return;
    throw error{errc::bad_config,
                fmt::format(R"(datacenter "{}" has no rack "{}" (letter case matters); it has {})",
                            datacenter, rack, quoted_list(all))};
}

/// Also the rack-aware policy: without a rack, no node is `nearest`.
class dc_aware_policy final : public load_balancing_policy {
public:
    dc_aware_policy(std::string datacenter, std::optional<std::string> rack, remote_failover failover)
        : datacenter_{std::move(datacenter)}, rack_{std::move(rack)}, failover_{failover} {}

    void update(const metadata& cluster, policy_context& context) override {
        if (!cluster_) {
            const std::string local = choose_datacenter(datacenter_, cluster.nodes());
            if (rack_) require_rack(*rack_, local, cluster.nodes());
            datacenter_ = local;
        }
        cluster_ = cluster;
        draw_remote_nodes(context);
        for (detail::rotation& each : tiers_) each.clear();
        for (const node& member : cluster_->nodes()) {
            if (const distance away = distance_to(member); away != distance::ignored) tier(away).add(member);
        }
    }

    [[nodiscard]] distance distance_to(const node& member) const override {
        if (member.datacenter == datacenter_)
            return member.rack == rack_ ? distance::nearest : distance::local;
        return remote_.contains(member.host_id) ? distance::remote : distance::ignored;
    }

    const node* pick(const routing_info&, policy_context& context) override {
        const node* const near = tier(distance::nearest).pick(context);
        return near ? near : tier(distance::local).pick(context);
    }

    void plan(const routing_info& request, policy_context&, std::vector<const node*>& nodes) override {
        tier(distance::nearest).plan(nodes);
        tier(distance::local).plan(nodes);
        if (may_fail_over(request)) tier(distance::remote).plan(nodes);
    }

private:
    detail::rotation& tier(distance away) noexcept { return tiers_[static_cast<std::size_t>(away)]; }

    [[nodiscard]] bool may_fail_over(const routing_info& request) const noexcept {
        if (request.consistency == consistency::local_serial ||
            (request.conditional && request.serial_consistency == consistency::local_serial)) {
            return false;
        }
        return failover_.for_local_consistency || (request.consistency != consistency::local_quorum &&
                                                   request.consistency != consistency::local_one);
    }

    /// Those drawn before stay, so that a change elsewhere costs no connection, unless they have had time to
    /// come up and have not: they may be dead, or a parent policy may ignore them.
    void draw_remote_nodes(policy_context& context) {
        if (failover_.nodes_per_datacenter == 0) return;
        constexpr std::chrono::seconds review_interval{10};
        const bool reviews = context.now() >= next_review_;
        if (reviews) next_review_ = context.now() + review_interval;
        context.reconsider(next_review_ - context.now());

        std::vector<std::pair<std::uint64_t, const node*>> lots;
        for (const node& member : cluster_->nodes()) {
            if (member.datacenter == datacenter_) continue;
            if (remote_.contains(member.host_id)) {
                lots.emplace_back(reviews && !context.is_up(member) ? UINT64_MAX : 0, &member);
            } else {
                lots.emplace_back(1 + context.random(UINT32_MAX), &member);
            }
        }
        std::ranges::sort(lots);
        remote_.clear();
        std::map<std::string_view, std::size_t> drawn;
        for (const auto& [lot, member] : lots) {
            if (drawn[member->datacenter]++ < failover_.nodes_per_datacenter) remote_.insert(member->host_id);
        }
    }

    std::string datacenter_;
    std::optional<std::string> rack_;
    remote_failover failover_;
    std::optional<metadata> cluster_;
    std::set<uuid> remote_;
    std::chrono::steady_clock::time_point next_review_;
    std::array<detail::rotation, 3> tiers_;
};

}  // namespace

policy_factory<load_balancing_policy> dc_aware(std::string local_datacenter, remote_failover failover) {
    return make_policy<dc_aware_policy>(std::move(local_datacenter), std::nullopt, failover);
}

policy_factory<load_balancing_policy> rack_aware(std::string local_datacenter, std::string local_rack,
                                                 remote_failover failover) {
    return make_policy<dc_aware_policy>(std::move(local_datacenter), std::move(local_rack), failover);
}

}  // namespace cql
