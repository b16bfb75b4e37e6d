#pragma once

#include "server/language/ast.hpp"
#include "server/language/cursor.hpp"

/// The rules of CQL, a function each. Those for statements start behind the first keyword.
namespace cql::server::grammar {

// Terms.
ast::term term(cursor& in);
/// A term in which columns may occur.
ast::term selected_term(cursor& in);
/// The same as `term`, but it leaves an arithmetic operator that follows.
ast::term simple_term(cursor& in);
/// An integer or a marker, as after LIMIT.
ast::term integer_term(cursor& in);
[[nodiscard]] bool at_marker(const cursor& in) noexcept;
/// Whether a name comes next that is not the start of a term.
[[nodiscard]] bool at_column(const cursor& in);

// Names.
ast::type_name type_name(cursor& in);
ast::qualified_name qualified_name(cursor& in, std::string_view role);
ast::qualified_name table_name(cursor& in);
ast::qualified_name user_type_name(cursor& in);
std::string keyspace_name(cursor& in);
std::string column_name(cursor& in);

// Clauses.
/// What follows WHERE.
std::vector<ast::relation> relations(cursor& in);
/// An operator and what it compares with.
std::pair<ast::comparison, ast::term> predicate(cursor& in);

// Statements about data.
ast::select select(cursor& in);
/// An INSERT, UPDATE or DELETE from its first keyword, if one comes next.
std::optional<ast::write> write(cursor& in);
ast::batch batch(cursor& in);

// Statements about the schema.
ast::statement create(cursor& in);
ast::statement alter(cursor& in);
ast::statement drop(cursor& in);
ast::describe describe(cursor& in);

}  // namespace cql::server::grammar
