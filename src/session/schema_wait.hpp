#pragma once

#include <functional>

#include <cql/schema_change.hpp>

#include "session/worker.hpp"

namespace cql::detail {

/// Follows up a schema change that `coordinator` made: waits until the live nodes agree and `metadata()`
/// shows it. Calls `done` exactly once, on the worker's loop and by `deadline`, with whether they agreed.
void await_schema(worker& owner, const uuid& coordinator, const schema_change& change, io::instant deadline,
                  std::function<void(bool agreed)> done);

}  // namespace cql::detail
