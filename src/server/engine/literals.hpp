#pragma once

#include <string_view>

#include "server/language/ast.hpp"
#include "server/storage/values.hpp"

namespace cql::server {

/// A term that is not a marker, as a value of type `of` for the column called `receiver`.
/// Throws `errc::invalid_query` if it is of the wrong kind or out of range.
[[nodiscard]] value encode_literal(const ast::term& literal, const type& of, std::string_view receiver);

}  // namespace cql::server
