#pragma once

#include <span>

#include "protocol/extensions.hpp"
#include "server/engine/plan.hpp"

/// What a node does only when it plays ScyllaDB.
namespace cql::server {

/// All that it offers on a connection to `shard`.
[[nodiscard]] protocol::extensions scylla_offer(std::uint16_t shard, std::uint16_t shards,
                                                std::uint16_t shard_port);
void advertise(const protocol::extensions& offer, bool over_tls, protocol::string_multimap& supported);
/// What is left of `offer` after the client's STARTUP.
[[nodiscard]] protocol::extensions agree_on(protocol::extensions offer, const protocol::string_map& startup);

[[nodiscard]] protocol::tablet_route route_of(database& db, const table& owner, std::size_t tablet);

struct route_check {
    bool is_right = false;
    std::optional<protocol::tablet_route> tablet;  ///< Where it belongs, if the table has tablets.
};

/// Whether a request has come to a replica's right shard. Empty unless `values` name one partition of a
/// replicated table.
[[nodiscard]] std::optional<route_check> check_route(database& db, const signature& statement,
                                                     bound_values values, std::size_t node,
                                                     const protocol::extensions& connection);

}  // namespace cql::server
