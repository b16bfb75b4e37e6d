#pragma once

#include "server/storage/database.hpp"

namespace cql::server {

/// Makes `system_schema` show the object of `change` as it is now, or that it is gone, and gives the schema
/// a new version. For a keyspace, that goes for all in it.
void show_in_schema_tables(database& db, const schema_change& change);

}  // namespace cql::server
