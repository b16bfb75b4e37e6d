#include "server/system/node_tables.hpp"

namespace cql::server {
namespace {

blob address_of(const ring_member& member) { return detail::to_blob(member.node.endpoint.address.bytes()); }
blob port_of(const ring_member& member) { return encode_integer(std::int32_t{member.node.endpoint.port}); }

/// Adds a row of `values` and of what all three tables have.
void put_node(const database& db, table& rows, const ring_member& member, table::named_values values) {
    std::vector<blob> tokens;
    tokens.reserve(member.tokens.size());
    for (const token& each : member.tokens) tokens.push_back(encode_text(to_string(each)));
    values.emplace_back("data_center", encode_text(member.node.datacenter));
    values.emplace_back("host_id", encode_uuid(member.node.host_id));
    values.emplace_back("rack", encode_text(member.node.rack));
    values.emplace_back("release_version", encode_text(member.node.release_version));
    values.emplace_back("schema_version", encode_uuid(db.schema_version));
    values.emplace_back("tokens", encode_collection(type::set(type_id::text), tokens));
    rows.put(values);
}

}  // namespace

void fill_local(const database& db, table& rows, std::size_t viewer) {
    const ring_member& self = db.members.all()[viewer];
    const bool is_random = db.identity.partitioner == partitioner::random;
    put_node(db, rows, self,
             {
                 {"key", encode_text("local")},
                 {"bootstrapped", encode_text("COMPLETED")},
                 {"broadcast_address", address_of(self)},
                 {"broadcast_port", encode_integer(internode_port)},
                 {"cluster_name", encode_text(db.identity.name)},
                 {"cql_version", encode_text(cql_version)},
                 {"listen_address", address_of(self)},
                 {"listen_port", encode_integer(internode_port)},
                 {"native_protocol_version",
                  encode_text(std::to_string(static_cast<int>(db.identity.max_protocol)))},
                 {"partitioner", encode_text(is_random ? "org.apache.cassandra.dht.RandomPartitioner"
                                                       : "org.apache.cassandra.dht.Murmur3Partitioner")},
                 {"rpc_address", address_of(self)},
                 {"rpc_port", port_of(self)},
             });
}

void fill_peers(const database& db, table& rows, std::size_t viewer) {
    for (const ring_member& peer : db.members.all()) {
        if (peer.node.index == viewer) continue;
        put_node(db, rows, peer, {{"peer", address_of(peer)}, {"rpc_address", address_of(peer)}});
    }
}

void fill_peers_v2(const database& db, table& rows, std::size_t viewer) {
    for (const ring_member& peer : db.members.all()) {
        if (peer.node.index == viewer) continue;
        put_node(db, rows, peer,
                 {
                     {"peer", address_of(peer)},
                     {"peer_port", encode_integer(internode_port)},
                     {"native_address", address_of(peer)},
                     {"native_port", port_of(peer)},
                 });
    }
}

}  // namespace cql::server
