#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "control/table_reader.hpp"
#include "topology/snapshot.hpp"

namespace cql::detail {

/// The queries whose rows `read_keyspaces` takes, in order: for one keyspace, or for all.
[[nodiscard]] std::vector<system_query> schema_queries(const std::optional<std::string>& keyspace);

/// The tables are not read at one instant, so a row whose parent is missing is left out; the event for that
/// change brings another reading.
[[nodiscard]] keyspace_map read_keyspaces(std::span<const table_rows> tables);

}  // namespace cql::detail
