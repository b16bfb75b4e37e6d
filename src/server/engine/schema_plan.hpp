#pragma once

#include <functional>
#include <string_view>

#include "server/engine/compiler.hpp"

/// What the statements about the schema share.
namespace cql::server {

/// A plan that calls `change`. As in Cassandra, such a statement meets the schema when it runs, not when
/// it is prepared.
[[nodiscard]] std::unique_ptr<plan> make_schema_plan(std::function<answer(database&)> change);

/// Throws `errc::invalid_query` unless `name` is fit for a keyspace or table, which `what` says.
void check_object_name(std::string_view what, std::string_view name, std::size_t longest);

/// `table` is empty for a keyspace.
[[noreturn]] void reject_existing(std::string keyspace, std::string table);

}  // namespace cql::server
