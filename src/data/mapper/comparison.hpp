#pragma once

#include <span>

#include <cql/mapper/sync.hpp>

namespace cql::detail {

[[nodiscard]] inline bool differ_only_in_freezing(const column_type& a, const column_type& b) {
    return to_string(column_type{a.type(), true}) == to_string(column_type{b.type(), true});
}

/// What it takes for a table to have all that is `wanted`, given its rows of `system_schema.columns` and its
/// keyspace's of `system_schema.types`. Throws `errc::schema_conflict` with every difference that adding
/// cannot settle.
[[nodiscard]] sync_report compare_schema(const table_definition& wanted, std::span<const row> columns,
                                         std::span<const row> user_types);

}  // namespace cql::detail
