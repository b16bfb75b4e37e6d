#pragma once

#include <string_view>

#include "server/engine/plan.hpp"

/// The way into the CQL engine, which knows no connection, frame or clock. Failures are thrown as the
/// `cql::error` that a client is to get.
namespace cql::server {

/// Parses `text` and checks it against the schema. `default_keyspace` may be empty.
[[nodiscard]] compiled_statement compile(database& db, std::string_view text,
                                         std::string_view default_keyspace = {});

/// Runs a statement. A change of the schema is in the system tables when this returns.
answer run(database& db, const compiled_statement& statement, const execution& call = {});

}  // namespace cql::server
