#include "server/system/node_tables.hpp"

namespace cql::server {
namespace {

blob address_of(const member& about) { return detail::to_blob(about.node.endpoint.address.bytes()); }
blob client_address_of(const member& about) { return detail::to_blob(about.node.advertised.address.bytes()); }
blob port_of(const member& about) { return encode_integer(std::int32_t{about.node.advertised.port}); }

/// Adds a row of `values` and of what all three tables have.
void put_node(const database& db, table& rows, const member& about, table::named_values values) {
    std::vector<std::string> tokens;
    tokens.reserve(about.tokens.size());
    for (const token& each : about.tokens) tokens.push_back(to_string(each));
    values.emplace_back("data_center", encode_text(about.node.datacenter));
    values.emplace_back("host_id", encode_uuid(about.node.host_id));
    values.emplace_back("rack", encode_text(about.node.rack));
    values.emplace_back("release_version", encode_text(about.node.release_version));
    values.emplace_back("schema_version", encode_uuid(about.lagging_schema.value_or(db.schema_version)));
    if (!tokens.empty()) values.emplace_back("tokens", encode_text_set(tokens));
    rows.put(values);
}

}  // namespace

void fill_local(const database& db, table& rows, std::size_t viewer) {
    const member& self = db.members.at(viewer);
    const bool is_random = db.identity.partitioner == partitioner::random;
    put_node(
        db, rows, self,
        {
            {"key", encode_text("local")},
            {"bootstrapped", encode_text("COMPLETED")},
            {"broadcast_address", address_of(self)},
            {"broadcast_port", encode_integer(internode_port)},
            {"cluster_name", encode_text(db.identity.name)},
            {"cql_version", encode_text(cql_version)},
            {"listen_address", address_of(self)},
            {"listen_port", encode_integer(internode_port)},
            {"native_protocol_version", encode_text(std::to_string(static_cast<int>(self.max_protocol)))},
            {"partitioner", encode_text(is_random ? "org.apache.cassandra.dht.RandomPartitioner"
                                                  : "org.apache.cassandra.dht.Murmur3Partitioner")},
            {"rpc_address", client_address_of(self)},
            {"rpc_port", port_of(self)},
        });
}

void fill_peers(const database& db, table& rows, std::size_t viewer) {
    for (const member* peer : db.members.present()) {
        if (peer->node.index == viewer) continue;
        put_node(db, rows, *peer, {{"peer", address_of(*peer)}, {"rpc_address", client_address_of(*peer)}});
    }
}

void fill_peers_v2(const database& db, table& rows, std::size_t viewer) {
    for (const member* peer : db.members.present()) {
        if (peer->node.index == viewer) continue;
        put_node(db, rows, *peer,
                 {
                     {"peer", address_of(*peer)},
                     {"peer_port", encode_integer(internode_port)},
                     {"native_address", client_address_of(*peer)},
                     {"native_port", port_of(*peer)},
                 });
    }
}

}  // namespace cql::server
