#pragma once

#include <string>
#include <string_view>

#include <cql/cql.hpp>

#include "support/failures.hpp"

/// The cluster that the integration tests run on, which the environment chooses:
///
///   CQLPP_TEST_CLUSTER    A connection string. Without it they run on three nodes of the reference server.
///   CQLPP_TEST_SERVER     With `external` that is required. With `reference` it is ignored, as it is with
///                         `sharded`, for which the reference server plays ScyllaDB with tablets.
///   CQLPP_TEST_LOOP       `asio` or `uv`, for an application's event loop instead of the driver's threads.
///   CQLPP_TEST_RESTART    A shell command that restarts that cluster and keeps its data.
///   CQLPP_TEST_PROTOCOL   3, 4 or 5; without it the version is negotiated.
namespace test {

/// Made for this run, and dropped at its end.
const std::string& keyspace();

/// For the cluster, in `keyspace()`.
cql::config config();

/// One session that the tests share.
const cql::session& db();

/// Creates a table of `columns` in `keyspace()`, and returns its name.
std::string create_table(std::string_view columns);

/// Whether the tests run on at least this version.
bool speaks(cql::protocol_version version);
/// Whether the cluster is ScyllaDB, or plays it.
bool is_scylla();

/// Each is true if the cluster suits the test. If not, it reports the test as left out, and the test returns.
bool needs_cassandra();
bool needs_restart();
bool needs_vectors();

/// Checks that a replica of the Murmur3 token `position` answered, unless the keyspace has tablets, of which
/// the ring says nothing.
void check_came_from_replica(const cql::result& answer, std::int64_t position);

/// Stops every node, and starts them again with their data.
void restart_cluster();

}  // namespace test
