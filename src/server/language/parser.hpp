#pragma once

#include <string_view>

#include "server/language/ast.hpp"
#include "server/language/cursor.hpp"

namespace cql::server {

/// Parses one statement, which may end in semicolons. Throws `errc::syntax_error` with the position, or
/// `errc::invalid_query` with the name of a construct that is not implemented.
[[nodiscard]] ast::statement parse(std::string_view text);

/// The same for the statement at `in`, in a text that may go on behind its semicolon.
[[nodiscard]] ast::statement parse_next(cursor& in);

}  // namespace cql::server
