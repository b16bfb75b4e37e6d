#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cql::detail {

/// For each IF clause of a write or batch, the columns that it tests, in its order. IF EXISTS and IF NOT
/// EXISTS test none.
[[nodiscard]] std::vector<std::vector<std::string>> if_clauses(std::string_view cql);

}  // namespace cql::detail
