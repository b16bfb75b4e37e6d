#pragma once

#include "server/storage/database.hpp"

namespace cql::server {

/// Gives a new database `system`, `system_schema`, `system_traces` and `system_virtual_schema`.
void create_system_keyspaces(database& db);

}  // namespace cql::server
