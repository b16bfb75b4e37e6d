#include "server/language/parser.hpp"

#include "server/language/grammar.hpp"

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

}  // namespace

ast::statement parse(std::string_view text) {
    cursor in{text};
    ast::statement parsed = parse_next(in);
    if (!in.at_end()) in.fail_expecting("the end of the statement");
    return parsed;
}

ast::statement parse_next(cursor& in) {
    ast::statement parsed = statement(in);
    if (!in.at(";") && !in.at_end()) in.fail_expecting("the end of the statement");
    while (in.accept(";")) {
    }
    return parsed;
}

}  // namespace cql::server
