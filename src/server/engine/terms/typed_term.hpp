#pragma once

#include "server/engine/schema/type_names.hpp"
#include "server/engine/terms/operand.hpp"

namespace cql::server {

/// A term that has a type of its own, where a literal or a marker takes that of its receiver.
struct typed_term {
    std::string name;  ///< As the column of a result.
    cql::type type;
    operand::formula formula;
};

/// Empty unless `term` is a column, a part of one, a call or has a type hint.
[[nodiscard]] std::optional<typed_term> compile_typed(compilation& unit, const ast::term& term);

/// The type in the parentheses of `hint`.
[[nodiscard]] resolved_type resolve_hint(const compilation& unit, const ast::term& hint);

/// Whether the bytes of every value of `from` are taken as a value of `to`.
[[nodiscard]] bool is_assignable(const type& from, const type& to) noexcept;

/// Throws `errc::invalid_query` unless `of` is a user type with that field.
[[nodiscard]] std::size_t field_index(const type& of, std::string_view field);

/// In a map the value of the key `wanted`, in a set that element, and in a list the item at that index.
[[nodiscard]] value element_of(const type& collection, const value& whole, bytes_view wanted);
/// The field at `index`.
[[nodiscard]] value field_of(const type& user_type, const value& whole, std::size_t index);

}  // namespace cql::server
