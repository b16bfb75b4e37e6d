#include <algorithm>
#include <array>

#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

using ast::comparison;

ast::selector selector(cursor& in) {
    ast::selector parsed{selected_term(in)};
    if (in.accept("AS")) parsed.alias = in.name("an alias");
    return parsed;
}

ast::term in_values(cursor& in) {
    if (at_marker(in)) return term(in);
    ast::term values{.is = ast::term::kind::list};
    if (!in.accept("( )")) values.items = in.parenthesised(term);
    return values;
}

bool is_tuple_or_marker(const ast::term& item) noexcept {
    return item.is == ast::term::kind::tuple || item.is == ast::term::kind::marker;
}

ast::relation relation(cursor& in) {
    using subject = ast::relation::subject;
    const cursor::nesting level{in};
    ast::relation parsed;
    if (in.accept("TOKEN")) {
        parsed = {subject::token, in.parenthesised(column_name)};
    } else if (in.accept("(")) {
        if (const lexeme second = in.peek_second(); !second.matches(",") && !second.matches(")")) {
            parsed = relation(in);
            in.expect(")");
            return parsed;
        }
        parsed = {subject::tuple, in.several(column_name)};
        in.expect(")");
    } else {
        if (in.at("EXPR (")) not_implemented("A custom index expression");
        parsed.columns = {column_name(in)};
        in.refuse({"LIKE"}, "The operator");
        if (in.at("IS NOT NULL"))
            reject_invalid("Unsupported restriction: {} IS NOT NULL", parsed.columns[0]);
        if (in.accept("[")) {
            parsed.element = term(in);
            in.expect("]");
        }
    }
    const bool is_plain = parsed.about == subject::column && !parsed.element;
    if (!is_plain && (in.at("CONTAINS") || (in.at("IN") && parsed.about != subject::tuple))) {
        in.fail_expecting("a comparison");
    }
    const bool is_sequence =
        in.peek_second().matches("(") || in.peek_second().matches("?") || in.peek_second().matches(":");
    if (parsed.about == subject::tuple && !is_sequence) in.fail_expecting("a comparison with a tuple");
    const cursor start = in;
    std::tie(parsed.is, parsed.value) = predicate(in);
    if (parsed.about == subject::tuple && parsed.is == comparison::in &&
        !std::ranges::all_of(parsed.value.items, is_tuple_or_marker))
        start.fail("expected tuples behind IN");
    return parsed;
}

ast::ordering ordering(cursor& in) {
    ast::ordering parsed{column_name(in)};
    in.refuse({"ANN OF"}, "ORDER BY ...");
    parsed.descending = !in.accept("ASC") && in.accept("DESC");
    return parsed;
}

/// Whether `keyword` comes next as a modifier, and not as the name of the first column.
bool at_modifier(const cursor& in, std::string_view keyword) {
    cursor ahead = in;
    return ahead.accept(keyword) &&
           (ahead.at("*") || ahead.at("TOKEN") || (ahead.at_name() && !ahead.at("AS")));
}

}  // namespace

std::pair<comparison, ast::term> predicate(cursor& in) {
    static constexpr auto operators = std::to_array<std::pair<std::string_view, comparison>>({
        {"=", comparison::equal},
        {"!=", comparison::unequal},
        {"<", comparison::less},
        {"<=", comparison::at_most},
        {">", comparison::greater},
        {">=", comparison::at_least},
        {"CONTAINS KEY", comparison::contains_key},
        {"CONTAINS", comparison::contains},
    });
    if (in.accept("IN")) return {comparison::in, in_values(in)};
    for (const auto& [sign, is] : operators) {
        if (in.accept(sign)) return {is, term(in)};
    }
    in.fail_expecting("a comparison or IN");
}

std::vector<ast::relation> relations(cursor& in) { return in.several(relation, "AND"); }

ast::select select(cursor& in) {
    ast::select parsed;
    if (at_modifier(in, "JSON")) not_implemented("SELECT JSON");
    parsed.distinct = at_modifier(in, "DISTINCT") && in.accept("DISTINCT");
    if (!in.accept("*")) parsed.selectors = in.several(selector);
    in.expect("FROM");
    parsed.table = table_name(in);
    if (in.accept("WHERE")) parsed.where = relations(in);
    in.refuse({"GROUP BY"});
    if (in.accept("ORDER BY")) parsed.order = in.several(ordering);
    if (in.accept("PER PARTITION LIMIT")) parsed.per_partition_limit = integer_term(in);
    if (in.accept("LIMIT")) parsed.limit = integer_term(in);
    parsed.allow_filtering = in.accept("ALLOW FILTERING");
    parsed.has_timeout = in.accept("USING TIMEOUT");
    if (parsed.has_timeout && in.peek().is != lexeme::kind::duration) in.fail_expecting("a duration");
    if (parsed.has_timeout) in.take();
    return parsed;
}

}  // namespace cql::server::grammar
