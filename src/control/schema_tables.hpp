#pragma once

#include "control/schema_scope.hpp"
#include "topology/snapshot.hpp"

namespace cql::detail {

/// Replaces what `scope` covers in `keyspaces` by what `rows` say, and shares the rest with earlier
/// snapshots.
///
/// The tables are not read at one instant, so a row whose parent is missing is left out; the event for that
/// change brings another reading.
void apply_schema(const schema_scope& scope, const schema_scope::rows_by_table& rows,
                  keyspace_map& keyspaces);

}  // namespace cql::detail
