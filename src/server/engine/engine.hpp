#pragma once

#include <string_view>

#include "server/engine/plan.hpp"

/// The way into the CQL engine, which knows no connection, frame or clock. Failures are thrown as the
/// `cql::error` that a client is to get.
namespace cql::server {

/// Parses `text` and checks it against the schema. `default_keyspace` may be empty.
[[nodiscard]] compiled_statement compile(database& db, std::string_view text,
                                         std::string_view default_keyspace = {});

[[nodiscard]] compiled_statement compile(database& db, const ast::statement& parsed,
                                         std::string_view default_keyspace = {});

/// Throws unless there is a value for each marker.
void check_value_count(const compiled_statement& statement, bound_values values);

/// Runs the statements of a BATCH message as one. The values of `call` are not used.
answer run_batch(database& db, batch_type type, std::span<const batch_entry> entries, const execution& call);

/// Runs a statement. A change of the schema is in the system tables when this returns.
answer run(database& db, const compiled_statement& statement, const execution& call = {});

}  // namespace cql::server
