#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include <cql/type.hpp>

namespace cql::server {

/// Before every write's timestamp.
inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::min();

struct table_column {
    /// In the order of `SELECT *`.
    enum class role : std::uint8_t { partition_key, clustering_key, static_, regular };

    std::string name;
    cql::type type = type_id::blob;
    /// A collection or user type that is not frozen: each item is a cell, and without any it is null.
    bool multi_cell = false;
    role kind = role::regular;
    std::size_t position = 0;  ///< Its place in its key, or else its slot in a `row`.
    bool descending = false;
    /// When a column of its name was dropped. Writes with an earlier timestamp do not show.
    std::int64_t dropped_at = never;

    [[nodiscard]] bool is_key() const noexcept { return kind <= role::clustering_key; }
    [[nodiscard]] bool is_static() const noexcept { return kind == role::static_; }
};

/// As the schema tables spell a type: what has items is `frozen` unless it is `multi_cell`, or a vector.
[[nodiscard]] std::string spell(const type& of, bool multi_cell);
[[nodiscard]] inline std::string spell(const table_column& column) {
    return spell(column.type, column.multi_cell);
}

/// Whether `whole` is such a type, or has one anywhere inside it.
[[nodiscard]] bool involves_duration(const type& whole);
[[nodiscard]] bool involves_user_type(const type& whole, std::string_view name);

/// `whole` with `user_type` in place of each earlier form of it.
[[nodiscard]] type with_user_type(const type& whole, const type& user_type);

}  // namespace cql::server
