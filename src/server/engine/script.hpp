#pragma once

#include <chrono>
#include <string_view>

#include "server/storage/database.hpp"

namespace cql::server {

/// Runs the statements of a CQL file in order, as one client of node 0 would. The first that fails throws an
/// error with its code, whose message starts with the line and column.
void run_script(database& db, std::string_view text, std::chrono::system_clock::time_point now);

}  // namespace cql::server
