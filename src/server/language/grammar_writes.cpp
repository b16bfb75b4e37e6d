#include <map>
#include <set>

#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

using action = ast::operation::kind;

ast::write_options options(cursor& in, bool allows_ttl = true) {
    ast::write_options parsed;
    if (!in.accept("USING")) return parsed;
    do {
        const bool is_ttl = allows_ttl && in.accept("TTL");
        if (!is_ttl) in.expect("TIMESTAMP");
        (is_ttl ? parsed.ttl : parsed.timestamp) = integer_term(in);
    } while (allows_ttl && in.accept("AND"));
    return parsed;
}

ast::column_part column_part(cursor& in) {
    ast::column_part parsed{column_name(in)};
    if (in.accept("[")) {
        parsed.element = term(in);
        in.expect("]");
    } else if (in.accept(".")) {
        parsed.field = in.name("a field name");
    }
    return parsed;
}

bool is_whole(const ast::column_part& part) noexcept { return !part.element && !part.field; }

void expect_same_column(cursor& in, const std::string& column) {
    const cursor start = in;
    if (column_name(in) != column)
        start.fail(fmt::format("only {0} = {0} + <value> and the like are supported", column));
}

ast::operation assignment(cursor& in) {
    ast::column_part target = column_part(in);
    if (is_whole(target) && (in.at("+=") || in.at("-="))) {
        const action is = in.take().matches("+=") ? action::add : action::subtract;
        return {std::move(target), is, term(in)};
    }
    in.expect("=");
    if (!is_whole(target)) return {std::move(target), action::set, term(in)};
    if (at_column(in)) {
        expect_same_column(in, target.column);
        if (!in.at("+") && !in.at("-")) in.fail_expecting("'+' or '-'");
        const action is = in.take().matches("+") ? action::add : action::subtract;
        return {std::move(target), is, term(in)};
    }
    ast::term value = simple_term(in);
    if (cursor ahead = in; ahead.accept("+") && at_column(ahead)) {
        in.take();
        expect_same_column(in, target.column);
        return {std::move(target), action::prepend, std::move(value)};
    }
    in.refuse({"+", "-", "*", "/", "%"}, "The operator");
    return {std::move(target), action::set, std::move(value)};
}

/// What the assignments of an UPDATE have set so far.
class assigned_parts {
public:
    /// False if `next` conflicts with an earlier one.
    bool add(const ast::operation& next) {
        const auto& [column, element, field] = next.target;
        const bool replaces = next.is == action::set && is_whole(next.target);
        const auto [earlier, is_first] = is_replaced_.try_emplace(column, replaces);
        if (!is_first && (replaces || earlier->second)) return false;
        return !field || fields_.emplace(column, *field).second;
    }

private:
    std::map<std::string, bool> is_replaced_;
    std::set<std::pair<std::string, std::string>> fields_;
};

ast::condition condition(cursor& in) {
    ast::condition parsed{column_part(in)};
    if (!is_whole(parsed.subject) && in.at("CONTAINS")) in.fail_expecting("a comparison or IN");
    std::tie(parsed.is, parsed.value) = predicate(in);
    return parsed;
}

void where_and_if(cursor& in, ast::write& parsed) {
    in.expect("WHERE");
    parsed.where = relations(in);
    if (in.accept("IF EXISTS")) {
        parsed.must_exist = true;
    } else if (in.accept("IF")) {
        parsed.conditions = in.several(condition, "AND");
    }
}

ast::write insert(cursor& in) {
    in.expect("INTO");
    ast::write parsed{.table = table_name(in)};
    in.refuse({"JSON"}, "INSERT");
    std::vector<std::string> columns = in.parenthesised(column_name);
    in.expect("VALUES");
    std::vector<ast::term> values = in.parenthesised(term);
    if (in.accept("IF NOT EXISTS")) parsed.must_exist = false;
    parsed.options = options(in);
    if (columns.size() != values.size()) reject_invalid("Unmatched column names/values");
    for (std::size_t i = 0; i < columns.size(); ++i) {
        parsed.operations.push_back({{std::move(columns[i])}, action::set, std::move(values[i])});
    }
    return parsed;
}

ast::write update(cursor& in) {
    ast::write parsed{.is = ast::write::kind::update, .table = table_name(in), .options = options(in)};
    in.expect("SET");
    assigned_parts assigned;
    do {
        const cursor start = in;
        ast::operation next = assignment(in);
        if (!assigned.add(next)) {
            start.fail(fmt::format("Multiple incompatible setting of column {}", next.target.column));
        }
        parsed.operations.push_back(std::move(next));
    } while (in.accept(","));
    where_and_if(in, parsed);
    return parsed;
}

ast::write erase(cursor& in) {
    ast::write parsed{.is = ast::write::kind::erase};
    if (!in.at("FROM")) {
        parsed.operations =
            in.several([](cursor& at) { return ast::operation{column_part(at), action::erase}; });
    }
    in.expect("FROM");
    parsed.table = table_name(in);
    parsed.options = options(in, false);
    where_and_if(in, parsed);
    return parsed;
}

}  // namespace

std::optional<ast::write> write(cursor& in) {
    if (in.accept("INSERT")) return insert(in);
    if (in.accept("UPDATE")) return update(in);
    if (in.accept("DELETE")) return erase(in);
    return std::nullopt;
}

ast::batch batch(cursor& in) {
    ast::batch parsed;
    if (in.accept("UNLOGGED")) {
        parsed.type = ast::batch_type::unlogged;
    } else if (in.accept("COUNTER")) {
        parsed.type = ast::batch_type::counter;
    }
    in.expect("BATCH");
    parsed.options = options(in);
    while (!in.accept("APPLY BATCH")) {
        std::optional<ast::write> next = write(in);
        if (!next) in.fail_expecting("INSERT, UPDATE, DELETE or APPLY BATCH");
        parsed.writes.push_back(std::move(*next));
        in.accept(";");
    }
    return parsed;
}

}  // namespace cql::server::grammar
