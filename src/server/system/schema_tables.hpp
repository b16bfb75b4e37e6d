#pragma once

#include <string_view>

#include "server/storage/database.hpp"

namespace cql::server {

/// Makes `system_schema` show a table as it is now, or that it is gone, and gives the schema a new
/// version. Without a `table_name`, does so for the keyspace and all in it.
void publish_schema(database& db, std::string_view keyspace_name, std::string_view table_name = {});

}  // namespace cql::server
