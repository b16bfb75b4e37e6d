#pragma once

#include <compare>
#include <optional>
#include <span>
#include <vector>

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>

/// Values of any type in their wire form: their parts, their checks and their order, as Cassandra has them.
/// Bytes that are not a value of the type throw `errc::bad_value`.
namespace cql::detail {

/// A list, set or map.
[[nodiscard]] bool is_collection(const type& of) noexcept;
/// A tuple or user type.
[[nodiscard]] bool has_fields(const type& of) noexcept;
/// Either of those, or a vector.
[[nodiscard]] bool has_items(const type& of) noexcept;

/// Whether every value of type `given` is, byte for byte, the same value of type `target`: they are equal but
/// for the names of user types, and for fields that `target`'s have at their end.
[[nodiscard]] bool can_hold(const type& target, const type& given) noexcept;

/// The type of the item at `index`. A map's keys and values alternate.
[[nodiscard]] const type& item_type(const type& of, std::size_t index) noexcept;

/// The items of a value that `has_items`, which are not themselves checked. Any of them may be null, and a
/// tuple or user type has all its fields here, even if its bytes end early.
[[nodiscard]] std::vector<std::optional<bytes_view>> split_items(const type& of, bytes_view bytes);

/// The reverse, from valid items. Sets and maps come out sorted, with the last of equal keys. Trailing fields
/// may be left out.
[[nodiscard]] blob join_items(const type& of, std::span<const std::optional<bytes_view>> items);
[[nodiscard]] blob join_items(const type& of, std::span<const std::optional<blob>> items);

/// Checks a value all the way down, and gives it as it is stored: with its sets and maps sorted.
[[nodiscard]] blob validated(const type& of, bytes_view bytes);

/// The order of two valid values. An empty one comes first.
[[nodiscard]] std::weak_ordering compare(const type& of, bytes_view a, bytes_view b);

}  // namespace cql::detail
