#pragma once

#include <optional>
#include <string_view>

#include <cql/type.hpp>

namespace cql::detail {

/// The type without parameters that CQL calls `name` (in lower case), such as `bigint` or `varchar`.
[[nodiscard]] std::optional<type_id> native_type_named(std::string_view name) noexcept;

/// Whether `id` is a known type without parameters.
[[nodiscard]] bool is_native(type_id id) noexcept;

}  // namespace cql::detail
