#include "server/language/parser.hpp"

#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

ast::statement statement(cursor& in) {
    if (in.accept("SELECT")) return grammar::select(in);
    if (std::optional<ast::write> write = grammar::write(in)) return std::move(*write);
    if (in.accept("BEGIN")) return grammar::batch(in);
    if (in.accept("CREATE")) return grammar::create(in);
    if (in.accept("ALTER")) return grammar::alter(in);
    if (in.accept("DROP")) return grammar::drop(in);
    if (in.accept("USE")) return ast::use{grammar::keyspace_name(in)};
    if (in.accept("DESCRIBE") || in.accept("DESC")) return grammar::describe(in);
    if (in.accept("TRUNCATE TABLE") || in.accept("TRUNCATE COLUMNFAMILY") || in.accept("TRUNCATE")) {
        return ast::truncate{grammar::table_name(in)};
    }
    in.refuse({"GRANT", "REVOKE", "LIST", "ADD IDENTITY"});
    in.fail_expecting("a statement");
}

/// Cassandra takes a comment that starts with `--` or `//` only if a line end closes it.
void check_last_comment(std::string_view text) {
    std::size_t end = 0;
    detail::lexer words{text};
    for (lexeme next = words.next(); next.is != lexeme::kind::end; next = words.next())
        end = next.offset + next.text.size();
    const std::string continued = std::string{text.substr(end)} + ';';
    if (detail::lexer{continued}.next().is == lexeme::kind::end)
        reject(errc::syntax_error, "{} expected a line end behind the comment", position_after(text));
}

}  // namespace

ast::statement parse(std::string_view text) {
    cursor in{text};
    ast::statement parsed = parse_next(in);
    if (!in.at_end()) in.fail_expecting("the end of the statement");
    if (text.contains("--") || text.contains("//")) check_last_comment(text);
    return parsed;
}

ast::statement parse_next(cursor& in) {
    in.start_statement();
    ast::statement parsed = statement(in);
    if (!in.at(";") && !in.at_end()) in.fail_expecting("the end of the statement");
    while (in.accept(";")) {
    }
    return parsed;
}

}  // namespace cql::server
