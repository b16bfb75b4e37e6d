// The part of a cluster that changes ScyllaDB's shards and tablets.
#include <fmt/format.h>

#include "server/cluster.hpp"
#include "server/front/node_server.hpp"
#include "server/front/scylla.hpp"

namespace cql::server {

void cluster::check_shards(std::size_t shards) const {
    constexpr std::size_t most = protocol::shard_layout::max_count;
    if (shards > most || (shards != 0 && shared_.db.identity.partitioner != partitioner::murmur3)) {
        throw error{
            errc::invalid_argument,
            fmt::format("a node can have at most {} shards, and only with the murmur3 partitioner", most)};
    }
}

void cluster::reshard(std::size_t node, std::size_t shards) {
    check_shards(shards);
    stop(node);
    nodes_[node]->set_shards(shards);
    shared_.db.members.at(node).shards = static_cast<std::uint16_t>(shards);
    start(node);
}

table& cluster::table_with_tablets(std::string_view keyspace, std::string_view name) {
    const std::shared_ptr<table> found = shared_.db.find_table(keyspace, name);
    if (found && !found->tablets.empty()) return *found;
    throw error{errc::invalid_argument, fmt::format("the table {}.{} {}", keyspace, name,
                                                    found ? "has no tablets" : "does not exist")};
}

void cluster::split_tablets(std::string_view keyspace, std::string_view name) {
    table_with_tablets(keyspace, name).tablets.split();
}

void cluster::merge_tablets(std::string_view keyspace, std::string_view name) {
    table_with_tablets(keyspace, name).tablets.merge();
}

void cluster::move_tablets(std::string_view keyspace, std::string_view name,
                           const std::optional<token>& position) {
    constexpr int max_draws = 64;
    table& owner = table_with_tablets(keyspace, name);
    const std::size_t first = position ? owner.tablets.index_of(*position) : 0;
    for (std::size_t index = first; index < (position ? first + 1 : owner.tablets.size()); ++index) {
        const auto before = route_of(shared_.db, owner, index).replicas;
        for (int draws = 0; draws < max_draws &&
                            std::ranges::is_permutation(route_of(shared_.db, owner, index).replicas, before);
             ++draws)
            owner.tablets.redraw(index);
    }
}

}  // namespace cql::server
