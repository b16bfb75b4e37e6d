#include "server/language/grammar.hpp"
#include "server/rejection.hpp"
#include "types/native_types.hpp"

namespace cql::server::grammar {
namespace {

using kind = ast::term::kind;
using detail::scalar_literal;

/// The rule for the terms inside another.
using item_rule = ast::term (*)(cursor&);

bool at_call(const cursor& in) {
    cursor ahead = in;
    if (!ahead.at_name() && !ahead.at("TOKEN")) return false;
    ahead.take();
    if (ahead.accept(".")) ahead.take();
    return ahead.at("(");
}

ast::term constant(cursor& in) {
    if (in.accept("NULL")) return {};
    const bool negative = in.accept("-");
    std::optional<scalar_literal> literal = scalar_literal::of(in.peek(), negative);
    if (!literal && negative && (at_marker(in) || in.at_name() || in.at("(")))
        not_implemented("The operator -");
    if (!literal) in.fail_expecting(negative ? "a number" : "a value");
    in.take();
    return {.is = kind::constant, .constant = std::move(*literal)};
}

ast::term marker(cursor& in) {
    ast::term parsed{.is = kind::marker, .marker = in.add_marker()};
    if (in.take().matches(":")) parsed.name = in.name("the name of a marker");
    return parsed;
}

ast::term sequence(cursor& in, kind is, std::string_view end, item_rule item) {
    ast::term parsed{.is = is};
    if (is == kind::tuple || !in.at(end)) parsed.items = in.several(item);
    in.expect(end);
    return parsed;
}

/// A set, a map or a user type's value, behind its brace.
ast::term braced(cursor& in, item_rule item) {
    ast::term parsed{.is = kind::set};
    if (in.accept("}")) return parsed;
    if (at_column(in) && in.peek_second().matches(":")) parsed.is = kind::user_type;
    do {
        if (parsed.is == kind::user_type) {
            parsed.fields.push_back(in.name("a field name"));
        } else {
            parsed.items.push_back(item(in));
            if (parsed.items.size() == 1 && in.at(":")) parsed.is = kind::map;
        }
        if (parsed.is != kind::set) {
            in.expect(":");
            parsed.items.push_back(item(in));
        }
    } while (in.accept(","));
    in.expect("}");
    return parsed;
}

ast::term call(cursor& in, item_rule item) {
    const bool is_keyword = in.peek().is == lexeme::kind::word && !in.peek_second().matches(".");
    std::string name = in.take().value();
    if (in.accept(".")) {
        if (name != "system") not_implemented("A user-defined function");
        name = in.take().value();
    }
    if (name == "cast") not_implemented("CAST");
    if (!is_keyword && (name == "ttl" || name == "writetime")) reject_invalid("Unknown function '{}'", name);
    in.expect("(");
    if (name == "count" && in.at(")"))
        reject_invalid("Invalid number of arguments in call to function system.count");
    ast::term parsed = is_keyword && name == "count" && in.accept("* )")
                           ? ast::term{.is = kind::call}
                           : sequence(in, kind::call, ")", item);
    parsed.name = std::move(name);
    return parsed;
}

/// Behind a parenthesis: whether it holds a type. Where columns may occur, a user type's name is taken for
/// one.
bool at_hint(const cursor& in, bool allows_columns) {
    if (in.peek().is == lexeme::kind::word && in.peek_second().matches("<")) return true;
    if (!at_column(in) || !in.peek_second().matches(")")) return false;
    return !allows_columns || detail::native_type_named(in.peek().value()).has_value();
}

ast::term primary(cursor& in, item_rule item) {
    const cursor::nesting level{in};
    const bool allows_columns = item == selected_term;
    if (at_marker(in)) return marker(in);
    if (in.accept("[")) return sequence(in, kind::list, "]", item);
    if (in.accept("{")) return braced(in, item);
    if (in.accept("(")) {
        if (!at_hint(in, allows_columns)) return sequence(in, kind::tuple, ")", item);
        ast::term parsed{.is = kind::hint};
        parsed.hinted = type_name(in);
        in.expect(")");
        parsed.items.push_back(primary(in, item));
        return parsed;
    }
    if (at_call(in)) return call(in, item);
    if (allows_columns && at_column(in)) return {.is = kind::column, .name = column_name(in)};
    return constant(in);
}

/// `whole` with any fields and elements that are picked from it.
ast::term picked_from(cursor& in, ast::term whole) {
    if (!in.at(".") && !in.at("[")) return whole;
    const cursor::nesting level{in};
    ast::term part{.is = in.take().matches(".") ? kind::field : kind::element};
    part.items.push_back(std::move(whole));
    if (part.is == kind::field) {
        part.name = in.name("a field name");
    } else {
        if (!in.at(".")) part.items.push_back(term(in));
        if (in.at(".")) not_implemented("Selecting a slice of a collection");
        in.expect("]");
    }
    return picked_from(in, std::move(part));
}

ast::term without_arithmetic(const cursor& in, ast::term parsed) {
    in.refuse({"+", "-", "*", "/", "%"}, "The operator");
    return parsed;
}

}  // namespace

ast::term term(cursor& in) { return without_arithmetic(in, simple_term(in)); }

ast::term selected_term(cursor& in) {
    return without_arithmetic(in, picked_from(in, primary(in, selected_term)));
}

ast::term simple_term(cursor& in) { return primary(in, term); }

ast::term integer_term(cursor& in) {
    if (at_marker(in)) return marker(in);
    const lexeme digits = in.at("-") ? in.peek_second() : in.peek();
    if (digits.is != lexeme::kind::integer) in.fail_expecting("an integer or a marker");
    return constant(in);
}

bool at_marker(const cursor& in) noexcept { return in.at("?") || in.at(":"); }

bool at_column(const cursor& in) { return in.at_name() && !at_call(in); }

}  // namespace cql::server::grammar
