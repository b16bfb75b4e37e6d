#include "server/language/parser.hpp"

#include "server/language/grammar.hpp"

namespace cql::server {
namespace {

ast::statement statement(cursor& in) {
    if (in.accept("SELECT")) return grammar::select(in);
    if (in.accept("INSERT")) return grammar::insert(in);
    if (in.accept("CREATE")) return grammar::create(in);
    if (in.accept("ALTER")) return grammar::alter(in);
    if (in.accept("DROP")) return grammar::drop(in);
    if (in.accept("USE")) return ast::use{grammar::keyspace_name(in)};
    in.refuse({"UPDATE", "DELETE", "TRUNCATE", "BEGIN BATCH", "BEGIN UNLOGGED BATCH", "BEGIN COUNTER BATCH",
               "DESCRIBE", "DESC", "GRANT", "REVOKE", "LIST", "ADD IDENTITY"});
    in.fail_expecting("a statement");
}

}  // namespace

ast::statement parse(std::string_view text) {
    cursor in{text};
    ast::statement parsed = statement(in);
    while (in.accept(";")) {
    }
    if (in.peek().is != lexeme::kind::end) in.fail_expecting("the end of the statement");
    return parsed;
}

}  // namespace cql::server
