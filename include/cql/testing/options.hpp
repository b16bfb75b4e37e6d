#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <cql/consistency.hpp>
#include <cql/token.hpp>

namespace cql::testing {

struct node_options {
    std::string datacenter = "dc1";
    std::string rack = "rack1";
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
    std::optional<std::uint64_t> simulation_seed;
};

}  // namespace cql::testing
