#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>

/// The CQL literal of a value of any type, both ways. An empty optional is null.
namespace cql::detail {

/// What opens and closes the literal of a type that has items.
[[nodiscard]] inline std::pair<std::string_view, std::string_view> brackets_of(const type& of) noexcept {
    if (of.id() == type_id::tuple) return {"(", ")"};
    if (of.id() == type_id::list || of.id() == type_id::vector) return {"[", "]"};
    return {"{", "}"};
}

/// Throws `errc::invalid_argument`.
[[nodiscard]] std::optional<blob> parse_literal(const type& as, std::string_view text);

/// Throws `errc::bad_value` if a value with items is not laid out as its type says.
[[nodiscard]] std::string spell_literal(const type& of, std::optional<bytes_view> bytes);

}  // namespace cql::detail
