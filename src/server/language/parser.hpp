#pragma once

#include <string_view>

#include "server/language/ast.hpp"

namespace cql::server {

/// Parses one statement, which may end in semicolons. Throws `errc::syntax_error` with the position, or
/// `errc::invalid_query` with the name of a construct that is not implemented.
[[nodiscard]] ast::statement parse(std::string_view text);

}  // namespace cql::server
