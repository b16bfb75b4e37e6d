#pragma once

#include "server/language/ast.hpp"
#include "server/language/cursor.hpp"

/// The rules of CQL, a function each. Those for statements start behind the first keyword.
namespace cql::server::grammar {

// Parts of statements.
ast::term term(cursor& in);
/// An integer or a marker, as after LIMIT.
ast::term integer_term(cursor& in);
[[nodiscard]] bool at_marker(const cursor& in) noexcept;
ast::type_name type_name(cursor& in);
ast::table_name table_name(cursor& in);
std::string keyspace_name(cursor& in);
std::string column_name(cursor& in);

// Statements about data.
ast::statement insert(cursor& in);
ast::statement select(cursor& in);

// Statements about the schema.
ast::statement create(cursor& in);
ast::statement alter(cursor& in);
ast::statement drop(cursor& in);

}  // namespace cql::server::grammar
