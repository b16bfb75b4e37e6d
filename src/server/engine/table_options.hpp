#pragma once

#include "server/language/ast.hpp"
#include "server/storage/schema.hpp"

namespace cql::server {

/// Every option of a table as `system_schema.tables` shows it: as `given`, or else Cassandra's default.
/// They tune nothing. Throws `errc::syntax_error` for an unknown name or a value of the wrong kind.
[[nodiscard]] decltype(table::options) table_options(const ast::properties& given);

}  // namespace cql::server
