#pragma once

#include <string>
#include <vector>

#include "server/storage/schema.hpp"

/// The CQL that would make an object of the schema again.
namespace cql::server {

[[nodiscard]] std::string create_statement(const keyspace& space);
[[nodiscard]] std::string create_statement(const user_type& described);
/// `schema_tables` is `system_schema.tables`, whose columns give the options their types.
[[nodiscard]] std::string create_statement(const table& described, const table& schema_tables);
[[nodiscard]] std::string create_statement(const table& indexed, const std::string& index);

/// Each behind those that it uses.
[[nodiscard]] std::vector<const user_type*> types_in_order(const keyspace& space);

}  // namespace cql::server
