#pragma once

#include <memory>
#include <string>

#include "server/language/ast.hpp"
#include "server/storage/database.hpp"

/// From declarations to the schema. These throw the `cql::error` to send.
namespace cql::server {

[[nodiscard]] column_definition define_column(const ast::column_declaration& declaration);

/// An empty table that is not yet in any keyspace.
[[nodiscard]] std::shared_ptr<table> define_table(database& db, std::string keyspace,
                                                  const ast::create_table& statement);

}  // namespace cql::server
