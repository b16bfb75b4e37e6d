#pragma once

#include "server/storage/database.hpp"

/// The rows of `system.local`, `system.peers` and `system.peers_v2`, as the node `viewer` has them.
namespace cql::server {

void fill_local(const database& db, table& rows, std::size_t viewer);
void fill_peers(const database& db, table& rows, std::size_t viewer);
void fill_peers_v2(const database& db, table& rows, std::size_t viewer);

}  // namespace cql::server
