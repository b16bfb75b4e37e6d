#pragma once

#include "server/language/ast.hpp"
#include "server/storage/schema.hpp"

namespace cql::server {

using option_values = decltype(table::options);

/// The setting of an option that is on or off, also of a keyspace. Throws `errc::syntax_error`.
[[nodiscard]] bool parse_flag(std::string_view name, std::string_view written);

/// Every option of a table as `system_schema.tables` shows it: as `given`, or else as it is in `current`, or
/// else Cassandra's default. Throws `errc::syntax_error` for an unknown name or a value of the wrong kind,
/// and `errc::config_error` for one out of range.
[[nodiscard]] option_values table_options(const ast::properties& given, option_values current,
                                          bool has_counters);

}  // namespace cql::server
