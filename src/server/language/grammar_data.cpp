#include <array>
#include <utility>

#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

ast::selector unnamed_selector(cursor& in) {
    using enum ast::selector::kind;
    if (in.accept("COUNT ( * )")) return {.is = count};
    if (cursor ahead = in; ahead.accept("COUNT (") && ahead.take().text == "1" && ahead.accept(")")) {
        in = ahead;
        return {.is = count};
    }
    if (in.accept("TOKEN")) return {.is = token, .columns = in.parenthesised(column_name)};
    if (in.accept("WRITETIME (")) {
        ast::selector parsed{.is = writetime, .columns = {column_name(in)}};
        in.expect(")");
        return parsed;
    }
    if (in.at_name() && !in.peek_second().matches("(")) return {.columns = {column_name(in)}};
    term(in);  // Names a function, or reports the syntax error.
    not_implemented("Selecting a constant");
}

ast::selector selector(cursor& in) {
    ast::selector parsed = unnamed_selector(in);
    in.refuse({"+", "-", "*", "/", "%", "[", "."}, "In a selector, the operator");
    if (in.accept("AS")) parsed.alias = in.name("an alias");
    return parsed;
}

ast::term in_values(cursor& in) {
    if (at_marker(in)) return term(in);
    ast::term values{.is = ast::term::kind::list};
    if (!in.accept("( )")) values.items = in.parenthesised(term);
    return values;
}

ast::relation relation(cursor& in) {
    using kind = ast::relation::kind;
    static constexpr auto comparisons = std::to_array<std::pair<std::string_view, kind>>({
        {"=", kind::equal},
        {"<", kind::less},
        {"<=", kind::less_or_equal},
        {">", kind::greater},
        {">=", kind::greater_or_equal},
    });

    if (in.at("TOKEN (")) not_implemented("A restriction on token()");
    if (in.at("(")) not_implemented("A restriction in parentheses");
    std::string column = column_name(in);
    if (in.accept("IN")) return {std::move(column), kind::in, in_values(in)};
    for (const auto& [sign, is] : comparisons) {
        if (in.accept(sign)) return {std::move(column), is, term(in)};
    }
    in.refuse({"CONTAINS KEY", "CONTAINS", "LIKE", "IS NOT NULL", "!=", "["}, "The operator");
    in.fail_expecting("a comparison or IN");
}

/// Whether `keyword` comes next as a modifier, and not as the name of the first column.
bool at_modifier(const cursor& in, std::string_view keyword) {
    cursor ahead = in;
    return ahead.accept(keyword) &&
           (ahead.at("*") || ahead.at("TOKEN") || (ahead.at_name() && !ahead.at("AS")));
}

}  // namespace

ast::statement insert(cursor& in) {
    ast::insert parsed;
    in.expect("INTO");
    parsed.table = table_name(in);
    in.refuse({"JSON"}, "INSERT");
    parsed.columns = in.parenthesised(column_name);
    in.expect("VALUES");
    parsed.values = in.parenthesised(term);
    in.refuse({"IF NOT EXISTS"}, "INSERT ...");
    if (in.accept("USING")) {
        do {
            in.refuse({"TTL"}, "USING");
            in.expect("TIMESTAMP");
            if (parsed.timestamp) in.fail("TIMESTAMP is given twice");
            parsed.timestamp = integer_term(in);
        } while (in.accept("AND"));
    }
    return parsed;
}

ast::statement select(cursor& in) {
    ast::select parsed;
    if (at_modifier(in, "JSON")) not_implemented("SELECT JSON");
    if (at_modifier(in, "DISTINCT")) not_implemented("SELECT DISTINCT");
    if (!in.accept("*")) parsed.selectors = in.several(selector);
    in.expect("FROM");
    parsed.table = table_name(in);
    if (in.accept("WHERE")) parsed.where = in.several(relation, "AND");
    in.refuse({"GROUP BY", "ORDER BY", "PER PARTITION LIMIT"});
    if (in.accept("LIMIT")) parsed.limit = integer_term(in);
    parsed.allow_filtering = in.accept("ALLOW FILTERING");
    return parsed;
}

}  // namespace cql::server::grammar
