#include "server/front/scylla.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cql::server {
namespace {

/// ScyllaDB's own.
constexpr std::uint8_t scylla_ignored_bits = 12;
constexpr std::uint32_t scylla_conditional_mask = std::uint32_t{1} << 31;
constexpr std::int32_t scylla_rate_limit_code = 0xF000;

std::string mask_text(std::uint32_t mask) {
    return fmt::format("{}{}", protocol::conditional_mask_prefix, mask);
}

}  // namespace

protocol::extensions scylla_offer(std::uint16_t shard, std::uint16_t shards, std::uint16_t shard_port) {
    return {.is_scylla = true,
            .shards = protocol::shard_layout{shards, scylla_ignored_bits},
            .shard = shard,
            .shard_port = shard_port,
            .conditional_mask = scylla_conditional_mask,
            .rate_limit_code = scylla_rate_limit_code,
            .tablets = true,
            .metadata_ids = true};
}

void advertise(const protocol::extensions& offer, bool over_tls, protocol::string_multimap& supported) {
    namespace name = protocol::extension_key;
    if (!offer.is_scylla) return;
    supported[name::shard] = {std::to_string(offer.shard)};
    supported[name::shard_count] = {std::to_string(offer.shards->count)};
    supported[name::algorithm] = {std::string{protocol::sharding_algorithm}};
    supported[name::ignored_bits] = {std::to_string(offer.shards->ignored_bits)};
    supported["SCYLLA_PARTITIONER"] = {"org.apache.cassandra.dht.Murmur3Partitioner"};
    if (offer.shard_port != 0)
        supported[over_tls ? name::shard_tls_port : name::shard_port] = {std::to_string(offer.shard_port)};
    supported[name::conditional_mark] = {mask_text(offer.conditional_mask)};
    supported[name::rate_limit] = {fmt::format("{}{}", protocol::rate_limit_prefix, *offer.rate_limit_code)};
    supported[name::tablets] = supported[name::metadata_ids] = {""};
}

protocol::extensions agree_on(protocol::extensions offer, const protocol::string_map& startup) {
    namespace name = protocol::extension_key;
    const auto mark = startup.find(name::conditional_mark);
    if (mark == startup.end() || mark->second != mask_text(offer.conditional_mask))
        offer.conditional_mask = 0;
    if (!startup.contains(name::rate_limit)) offer.rate_limit_code.reset();
    offer.tablets = offer.tablets && startup.contains(name::tablets);
    offer.metadata_ids = offer.metadata_ids && startup.contains(name::metadata_ids);
    return offer;
}

protocol::tablet_route route_of(database& db, const table& owner, std::size_t tablet) {
    const tablet_list& all = owner.tablets;
    protocol::tablet_route route{all.after(tablet), all.last(tablet)};
    for (const node* const each :
         db.members.replicas(db.keyspace_named(owner.keyspace()), all.anchor(tablet)))
        route.replicas.push_back(
            {each->host_id, all.shard_on(tablet, each->index, db.members.at(each->index).shards)});
    return route;
}

std::optional<route_check> check_route(database& db, const signature& statement, bound_values values,
                                       std::size_t node, const protocol::extensions& connection) {
    if (statement.key_markers.empty() || values.size() != statement.markers.size()) return std::nullopt;
    key partition_key;
    for (const std::uint16_t marker : statement.key_markers) {
        if (values[marker].is_null()) return std::nullopt;
        partition_key.push_back(detail::to_blob(values[marker].bytes()));
    }
    const table& owner = *statement.tables.front().first;
    const token position = token::of(owner.scheme(), routing_key_of(partition_key)).value();
    if (!owner.tablets.empty()) {
        protocol::tablet_route route = route_of(db, owner, owner.tablets.index_of(position));
        const protocol::tablet_route::replica here{db.members.at(node).node.host_id, connection.shard};
        const bool is_right = std::ranges::contains(route.replicas, here);
        return route_check{is_right, std::move(route)};
    }
    const auto replicas = db.members.replicas(db.keyspace_named(owner.keyspace()), position);
    if (replicas.empty()) return std::nullopt;
    return route_check{std::ranges::contains(replicas, node, &cql::node::index) &&
                       connection.shards->shard_of(position.prefix()) == connection.shard};
}

}  // namespace cql::server
