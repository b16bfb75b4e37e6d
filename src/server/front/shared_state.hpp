#pragma once

#include <cstddef>
#include <functional>

#include <cql/authentication.hpp>
#include <cql/schema_change.hpp>
#include <cql/testing/options.hpp>

#include "io/reactor.hpp"
#include "server/front/monitor.hpp"
#include "server/storage/database.hpp"

namespace cql::server {

struct benchmark_options {
    bool canned = false;                ///< See canned.hpp.
    std::size_t answers_per_write = 0;  ///< With 0, all the answers to one read share a write.
};

/// What the nodes and connections of one cluster have in common.
struct shared_state {
    io::reactor& loop;
    database db;
    benchmark_options benchmark;
    /// Tells every node, before the statement that made the change is answered.
    std::function<void(const schema_change&)> announce;
    server::monitor monitor;
    std::size_t connections_accepted = 0;
    std::optional<credentials> login;
    testing::routing_counts routing;
};

}  // namespace cql::server
