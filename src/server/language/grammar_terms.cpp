#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

using kind = ast::term::kind;

std::optional<kind> constant_kind(const lexeme& word) noexcept {
    switch (word.is) {
        case lexeme::kind::integer: return kind::integer;
        case lexeme::kind::decimal: return kind::decimal;
        case lexeme::kind::duration: return kind::duration;
        case lexeme::kind::string: return kind::string;
        case lexeme::kind::hex: return kind::hex;
        case lexeme::kind::uuid: return kind::uuid;
        default: break;
    }
    if (word.matches("NULL")) return kind::null;
    if (word.matches("TRUE") || word.matches("FALSE")) return kind::boolean;
    if (word.matches("NAN") || word.matches("INFINITY")) return kind::decimal;
    return std::nullopt;
}

ast::term constant(cursor& in) {
    const bool negative = in.accept("-");
    const std::optional<kind> is = constant_kind(in.peek());
    if (negative && is != kind::integer && is != kind::decimal && is != kind::duration) {
        in.fail_expecting("a number");
    }
    if (!is) in.fail_expecting("a value");
    ast::term parsed{.is = *is, .text = in.take().value()};
    if (negative) parsed.text.insert(parsed.text.begin(), '-');
    return parsed;
}

ast::term marker(cursor& in) {
    ast::term parsed{.is = kind::marker, .marker = in.add_marker()};
    if (in.take().matches(":")) parsed.text = in.name("the name of a marker");
    return parsed;
}

ast::term list(cursor& in) {
    ast::term parsed{.is = kind::list};
    if (!in.at("]")) parsed.items = in.several(term);
    in.expect("]");
    return parsed;
}

ast::term set_or_map(cursor& in) {
    ast::term parsed{.is = kind::set};
    if (in.accept("}")) return parsed;
    if (in.at_name() && in.peek_second().matches(":")) not_implemented("A user-defined type's literal");
    do {
        parsed.items.push_back(term(in));
        if (parsed.items.size() == 1 && in.at(":")) parsed.is = kind::map;
        if (parsed.is == kind::map) {
            in.expect(":");
            parsed.items.push_back(term(in));
        }
    } while (in.accept(","));
    in.expect("}");
    return parsed;
}

ast::term simple_term(cursor& in) {
    if (at_marker(in)) return marker(in);
    if (in.accept("[")) return list(in);
    if (in.accept("{")) return set_or_map(in);
    if (in.at("(")) not_implemented("A tuple or a type cast");
    if (in.at_name() || in.at("TOKEN")) {
        const lexeme second = in.peek_second();
        if (second.matches("(")) not_implemented(fmt::format("The function {}()", in.peek().value()));
        if (second.matches(".")) not_implemented("A function with a keyspace");
    }
    return constant(in);
}

}  // namespace

ast::term term(cursor& in) {
    const cursor::nesting level{in};
    ast::term parsed = simple_term(in);
    in.refuse({"+", "-", "*", "/", "%"}, "The operator");
    return parsed;
}

ast::term integer_term(cursor& in) {
    if (at_marker(in)) return marker(in);
    const lexeme digits = in.at("-") ? in.peek_second() : in.peek();
    if (digits.is != lexeme::kind::integer) in.fail_expecting("an integer or a marker");
    return constant(in);
}

bool at_marker(const cursor& in) noexcept { return in.at("?") || in.at(":"); }

ast::type_name type_name(cursor& in) {
    const cursor::nesting level{in};
    if (in.peek().is == lexeme::kind::string) not_implemented("A custom type");
    if (in.at("VECTOR <")) not_implemented("The type vector");
    if (in.at("TUPLE <")) not_implemented("The type tuple");

    const bool is_map = in.at("MAP <");
    if (!is_map && !in.at("SET") && !in.at("LIST <") && !in.at("FROZEN <")) {
        ast::type_name simple{.name = in.name("a type")};
        if (in.at(".")) not_implemented("A user-defined type");
        return simple;
    }
    ast::type_name parsed{.name = in.take().value()};
    in.expect("<");
    parsed.parameters.push_back(type_name(in));
    if (is_map) {
        in.expect(",");
        parsed.parameters.push_back(type_name(in));
    }
    in.expect(">");
    return parsed;
}

ast::table_name table_name(cursor& in) {
    std::string first = in.name("a table name");
    if (!in.accept(".")) return {.name = std::move(first)};
    return {.keyspace = std::move(first), .name = in.name("a table name")};
}

std::string keyspace_name(cursor& in) { return in.name("a keyspace name"); }

std::string column_name(cursor& in) { return in.name("a column name"); }

}  // namespace cql::server::grammar
