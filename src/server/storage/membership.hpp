#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <cql/consistency.hpp>
#include <cql/wire.hpp>

#include "server/storage/schema.hpp"
#include "topology/placement.hpp"

namespace cql::server {

struct member {
    cql::node node;
    std::vector<token> tokens;
    protocol_version max_protocol = protocol_version::v5;
    std::uint16_t shards = 0;
    bool is_up = true;
    bool has_left = false;
    std::optional<uuid> lagging_schema;  ///< The version that it reports instead of the current one.
};

/// The nodes of the cluster, which of them are up, and so which consistency levels can be met.
/// A node is known by its index, which is the order of joining and outlasts its leaving.
class membership {
public:
    void join(member added);
    void leave(std::size_t node);
    void move(std::size_t node, const endpoint& address);

    [[nodiscard]] member& at(std::size_t node) { return members_.at(node); }
    [[nodiscard]] const member& at(std::size_t node) const { return members_.at(node); }
    /// Those that have not left.
    [[nodiscard]] std::vector<const member*> present() const;

    /// Up or not. None in a keyspace of which each node has its own.
    [[nodiscard]] std::span<const node* const> replicas(const keyspace& space, const token& position) const;

    /// Throws `errc::unavailable` unless enough replicas of `position` are up, as `coordinator` counts them.
    void require_replicas(const keyspace& space, const token& position, consistency level,
                          std::size_t coordinator) const;
    /// The same for every token from `first` to `last`, or to the ends of the ring.
    void require_range(const keyspace& space, const tablet_list& tablets, const std::optional<token>& first,
                       const std::optional<token>& last, consistency level, std::size_t coordinator) const;

private:
    void forget_ring() noexcept;
    /// Counts the replicas that are up, in `datacenter` unless that is empty.
    void require_up(std::span<const node* const> replicas, std::string_view datacenter, int required,
                    consistency level) const;

    std::vector<member> members_;
    mutable std::shared_ptr<const detail::ring> ring_;  ///< Made on demand, as the placements are.
    mutable std::map<replication_settings, detail::placement> placements_;
};

}  // namespace cql::server
