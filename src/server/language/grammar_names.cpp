#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "server/language/grammar.hpp"
#include "server/rejection.hpp"
#include "types/native_types.hpp"

namespace cql::server::grammar {
namespace {

std::size_t dimension(cursor& in) {
    const bool negative = in.accept("-");
    const auto number = detail::parse_integer<std::int32_t>(in.peek().text);
    if (!number) in.fail_expecting("the dimension of the vector");
    in.take();
    if (negative || number == 0) reject_invalid("vectors may only have positive dimensions");
    return static_cast<std::size_t>(*number);
}

}  // namespace

ast::type_name type_name(cursor& in) {
    const cursor::nesting level{in};
    if (in.peek().is == lexeme::kind::string) not_implemented("A custom type");
    if (in.peek().is == lexeme::kind::word && detail::native_type_named(in.peek().value())) {
        return {{.name = in.take().value()}};
    }
    if (!in.at("SET") && !in.at("LIST <") && !in.at("MAP <") && !in.at("TUPLE <") && !in.at("VECTOR <") &&
        !in.at("FROZEN <")) {
        return {.named = user_type_name(in), .is_built_in = false};
    }
    ast::type_name parsed{{.name = in.take().value()}};
    const std::string& name = parsed.named.name;
    in.expect("<");
    parsed.parameters = name == "tuple" ? in.several(type_name) : std::vector{type_name(in)};
    if (name == "map" || name == "vector") in.expect(",");
    if (name == "map") parsed.parameters.push_back(type_name(in));
    if (name == "vector") parsed.dimension = dimension(in);
    if (const ast::type_name& inner = parsed.parameters.front();
        name == "frozen" && inner.is_built_in && inner.parameters.empty()) {
        in.fail(
            fmt::format("frozen<> is only allowed on collections, tuples, and user-defined types (got {})",
                        inner.named.name));
    }
    in.expect(">");
    return parsed;
}

ast::qualified_name qualified_name(cursor& in, std::string_view role) {
    std::string first = in.name(role);
    if (!in.accept(".")) return {.name = std::move(first)};
    return {.keyspace = std::move(first), .name = in.name(role)};
}

ast::qualified_name user_type_name(cursor& in) {
    static constexpr auto reserved =
        std::to_array<std::string_view>({"bitstring", "byte", "cast", "complex", "count", "distinct", "enum",
                                         "interval", "json", "macaddr", "maxwritetime", "ttl", "writetime"});
    ast::qualified_name parsed;
    if (in.peek_second().matches(".")) {
        parsed.keyspace = keyspace_name(in);
        in.take();
    }
    if (const std::string word = in.peek().value();
        in.peek().is == lexeme::kind::word &&
        (std::ranges::contains(reserved, word) || detail::native_type_named(word)))
        in.fail(fmt::format("Invalid (reserved) user type name {}", word));
    parsed.name = in.name("a type");
    return parsed;
}

ast::qualified_name table_name(cursor& in) { return qualified_name(in, "a table name"); }

std::string keyspace_name(cursor& in) { return in.name("a keyspace name"); }

std::string column_name(cursor& in) { return in.name("a column name"); }

}  // namespace cql::server::grammar
