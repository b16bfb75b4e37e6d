#pragma once

#include "server/engine/write/write_statement.hpp"

namespace cql::server {

/// Applies all of `writes`, or none: it throws before it changes anything, and if they have conditions, it
/// answers with whether those held. `batch` is empty for a statement that stands alone.
answer commit(database& db, std::span<const bound_write> writes, const execution& call,
              std::optional<batch_type> batch = std::nullopt);

}  // namespace cql::server
