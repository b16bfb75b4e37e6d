#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cql/authentication.hpp>
#include <cql/inet.hpp>
#include <cql/tls.hpp>
#include <cql/token.hpp>
#include <cql/wire.hpp>

namespace cql::testing {

/// How clients get to the shards of a node that plays ScyllaDB. Its ordinary port gives the shard that has
/// the fewest connections.
enum class shard_access : std::uint8_t {
    by_port,     ///< It has a shard-aware port.
    behind_nat,  ///< Source ports are changed on their way to that port.
    firewalled,  ///< That port never answers.
    no_port,     ///< It has no such port.
    first_only,  ///< Nor that, and every connection goes to shard 0.
};

struct node_options {
    std::string datacenter = "dc1";
    std::string rack = "rack1";
    /// Its places on the ring, which no other node may have. With none, it gets `token_count`.
    std::vector<token> tokens{};
    /// With 0 it only coordinates, and its tokens are null in the system tables.
    std::size_t token_count = 16;
    /// A loopback address to listen on, such as `::1`, instead of the next of 127.0.0.1, 127.0.0.2 and so on.
    std::optional<inet> address{};
    /// What the system tables and events give as its address, as if it were behind NAT.
    std::optional<endpoint> advertised{};
    /// Overrides the cluster's.
    std::optional<protocol_version> max_protocol{};
    /// Refuses a later version in a frame of its own highest version and on stream 0, as older servers do,
    /// instead of echoing the client's version and stream.
    bool refuses_in_own_version = false;
    /// If false, SUPPORTED lists no compression, and a STARTUP that asks for any is rejected.
    bool offers_compression = true;
    /// Overrides the cluster's.
    std::optional<tls_options> tls{};
    /// Overrides the cluster's.
    std::optional<std::size_t> shards{};
    testing::shard_access shard_access = shard_access::by_port;
    /// Entries that replace those of its SUPPORTED; one with no values removes its key. The node acts as
    /// before.
    std::map<std::string, std::vector<std::string>> supported{};
};

struct cluster_options {
    std::vector<node_options> nodes = std::vector<node_options>(1);
    /// A client that asks for a later version is told to step down.
    protocol_version max_protocol = protocol_version::v5;
    cql::partitioner partitioner = cql::partitioner::murmur3;
    std::string name = "cqlpp";
    /// The same on every node; 0 takes a free one.
    std::uint16_t port = 0;
    /// If set, there are no sockets or threads: the cluster and its sessions run in virtual time, and the
    /// same seed gives the same run.
    std::optional<std::uint64_t> simulation_seed{};
    /// How long a trace takes to be written. Its row in `system_traces.sessions` is absent for the first
    /// half of that time, and has no duration for the second.
    std::chrono::nanoseconds trace_delay{};
    /// CQL statements with semicolons between them, which run before any client is served.
    std::string init_script{};
    /// If set, nodes speak only TLS, with this `certificate` and `key`. With a `ca`, they demand a client
    /// certificate from it.
    std::optional<tls_options> tls{};
    /// If set, clients must log in with these.
    std::optional<credentials> login{};
    /// The contact point is then a proxy, which needs `tls`, and the nodes advertise addresses in 10.0.0.0/8.
    /// It passes a client to the node whose host id is its server name, or for another name to any that runs.
    bool sni_proxy = false;
    /// Unless it is 0, each node plays ScyllaDB with so many shards, up to 1,024.
    std::size_t shards = 0;
    /// Unless it is 0, keyspaces use tablets, and a new table has so many. It needs `shards`.
    std::size_t tablets_per_table = 0;
};

/// The EXECUTEs with a whole partition key that nodes with shards have had.
struct routing_counts {
    std::size_t routed = 0;
    std::size_t misrouted = 0;  ///< Those of them that came to the wrong node or shard.
};

}  // namespace cql::testing
