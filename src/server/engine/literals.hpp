#pragma once

#include <string_view>

#include "server/language/ast.hpp"
#include "server/storage/values.hpp"

namespace cql::server {

/// The bytes of a constant that is not null, as a value of type `of` for the column called `receiver`.
/// Throws `errc::invalid_query` if it is of the wrong kind or out of range.
[[nodiscard]] blob encode_constant(const ast::term& constant, const type& of, std::string_view receiver);

}  // namespace cql::server
