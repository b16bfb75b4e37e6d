#pragma once

#include <memory>
#include <string>

#include "server/language/ast.hpp"
#include "server/storage/database.hpp"

/// From declarations to the schema. These throw the `cql::error` to send.
namespace cql::server {

/// A static or regular column.
[[nodiscard]] table_column define_column(const keyspace& space, const ast::declaration& declaration);
void check_column_count(std::size_t count);
/// Throws unless `target`, which may be new, can take such a column.
void check_fits(const table& target, const table_column& column, bool is_of_counters);

/// An empty table that is not yet in `space`.
[[nodiscard]] std::shared_ptr<table> define_table(database& db, const keyspace& space,
                                                  const ast::create_table& statement);

}  // namespace cql::server
