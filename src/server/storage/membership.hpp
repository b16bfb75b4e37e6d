#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <cql/consistency.hpp>

#include "server/storage/schema.hpp"
#include "topology/placement.hpp"

namespace cql::server {

using detail::ring_member;

/// The nodes of the cluster, which of them are up, and so which consistency levels can be met.
/// A node is known by its index, which is the order of joining.
class membership {
public:
    /// Adds a node that is up, and returns its index.
    std::size_t join(ring_member added);
    void set_up(std::size_t node, bool up) { up_.at(node) = up; }

    [[nodiscard]] std::span<const ring_member> all() const noexcept { return members_; }
    [[nodiscard]] bool is_up(std::size_t node) const { return up_.at(node); }

    /// Up or not. None in a keyspace of which each node has its own.
    [[nodiscard]] std::span<const node* const> replicas(const keyspace& space, const token& position) const;

    /// Throws `errc::unavailable` unless enough replicas of `position` are up, as `coordinator` counts them.
    void require_replicas(const keyspace& space, const token& position, consistency level,
                          std::size_t coordinator) const;
    /// The same for every token.
    void require_all_ranges(const keyspace& space, consistency level, std::size_t coordinator) const;

private:
    /// Counts the replicas that are up, in `datacenter` unless that is empty.
    void require_up(std::span<const node* const> replicas, std::string_view datacenter, int required,
                    consistency level) const;

    std::vector<ring_member> members_;
    std::vector<bool> up_;
    mutable std::shared_ptr<const detail::ring> ring_;  ///< Made on demand, as the placements are.
    mutable std::map<replication_settings, detail::placement> placements_;
};

}  // namespace cql::server
