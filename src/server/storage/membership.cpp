#include "server/storage/membership.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

bool uses(const keyspace& space, std::string_view strategy) {
    return space.replication.at("class") == strategy;
}

/// The replication factor in `datacenter`, or in all of them if that is empty.
int factor(const keyspace& space, std::string_view datacenter = {}) {
    int total = 0;
    for (const auto& [name, setting] : space.replication) {
        if (datacenter.empty() || name == datacenter)
            total += detail::parse_integer<int>(setting).value_or(0);
    }
    return total;
}

int quorum_of(int replicas) noexcept { return replicas / 2 + 1; }

}  // namespace

void membership::join(member added) {
    added.node.index = members_.size();
    members_.push_back(std::move(added));
    forget_ring();
}

void membership::leave(std::size_t node) {
    at(node).has_left = true;
    at(node).tokens.clear();
    forget_ring();
}

void membership::move(std::size_t node, const endpoint& address) {
    cql::node& moved = at(node).node;
    if (moved.advertised == moved.endpoint) moved.advertised = address;
    moved.endpoint = address;
    forget_ring();
}

std::vector<const member*> membership::present() const {
    std::vector<const member*> found;
    for (const member& each : members_) {
        if (!each.has_left) found.push_back(&each);
    }
    return found;
}

void membership::forget_ring() noexcept {
    placements_.clear();
    ring_.reset();
}

std::span<const node* const> membership::replicas(const keyspace& space, const token& position) const {
    if (!ring_) {
        std::vector<detail::ring_member> places;
        places.reserve(members_.size());
        for (const member& each : members_) places.push_back({each.node, each.tokens});
        ring_ = std::make_shared<const detail::ring>(places);
    }
    return placements_.try_emplace(space.replication, ring_, space.replication)
        .first->second.replicas(position);
}

void membership::require_replicas(const keyspace& space, const token& position, consistency level,
                                  std::size_t coordinator) const {
    if (uses(space, strategy::local)) return;
    const auto owners = replicas(space, position);
    const bool per_datacenter = uses(space, strategy::network_topology);
    const std::string_view local = members_.at(coordinator).node.datacenter;
    switch (level) {
        case consistency::any: return;
        case consistency::one: return require_up(owners, {}, 1, level);
        case consistency::two: return require_up(owners, {}, 2, level);
        case consistency::three: return require_up(owners, {}, 3, level);
        case consistency::all: return require_up(owners, {}, factor(space), level);
        case consistency::local_one: return require_up(owners, local, 1, level);
        case consistency::local_quorum:
        case consistency::local_serial:
            return require_up(owners, local, quorum_of(factor(space, per_datacenter ? local : "")), level);
        case consistency::each_quorum:
            if (!per_datacenter) break;
            for (const auto& [datacenter, setting] : space.replication) {
                const int there = factor(space, datacenter);
                if (there > 0) require_up(owners, datacenter, quorum_of(there), level);
            }
            return;
        case consistency::quorum:
        case consistency::serial: break;
    }
    require_up(owners, {}, quorum_of(factor(space)), level);
}

void membership::require_range(const keyspace& space, const tablet_list& tablets,
                               const std::optional<token>& first, const std::optional<token>& last,
                               consistency level, std::size_t coordinator) const {
    if (!tablets.empty()) {
        const std::size_t end = last ? tablets.index_of(*last) + 1 : tablets.size();
        for (std::size_t index = first ? tablets.index_of(*first) : 0; index < end; ++index)
            require_replicas(space, tablets.anchor(index), level, coordinator);
        return;
    }
    std::optional<token> lowest;
    for (const member& each : members_) {
        for (const token& end : each.tokens) {
            lowest = std::min(lowest.value_or(end), end);
            if (end > first && end <= last.value_or(end)) require_replicas(space, end, level, coordinator);
        }
    }
    // Past the highest token, the ring wraps around to the lowest.
    if (lowest) require_replicas(space, last.value_or(*lowest), level, coordinator);
}

void membership::require_up(std::span<const node* const> replicas, std::string_view datacenter, int required,
                            consistency level) const {
    const auto alive = std::ranges::count_if(replicas, [&](const node* replica) {
        return at(replica->index).is_up && (datacenter.empty() || replica->datacenter == datacenter);
    });
    if (alive >= required) return;
    server_details details =
        rejection(errc::unavailable, fmt::format("Cannot achieve consistency level {}", to_string(level)));
    details.consistency = level;
    details.required = required;
    details.alive = static_cast<std::int32_t>(alive);
    throw error{std::move(details)};
}

}  // namespace cql::server
