#include <fmt/format.h>

#include <cql/type.hpp>

#include "base/text.hpp"
#include "types/class_name.hpp"
#include "types/lexeme_reader.hpp"
#include "types/native_types.hpp"

namespace cql {
namespace {

using detail::lexeme;

class type_parser {
public:
    type_parser(std::string_view text, const type::resolver& find_user_type)
        : in_{text, "a type"}, find_user_type_{find_user_type} {}

    type whole() {
        type parsed = nested(1);
        in_.expect_end();
        return parsed;
    }

private:
    type nested(int depth) {
        if (depth > type::max_depth)
            in_.fail(in_.peek(), fmt::format("it is nested more than {} deep", type::max_depth));
        std::size_t frozen = 0;
        lexeme first = head();
        for (; first.matches("frozen") && in_.accept("<"); first = head()) ++frozen;
        type parsed = starting_with(first, depth);
        for (; frozen > 0; --frozen) in_.expect(">");
        return parsed;
    }

    lexeme head() { return in_.peek().is == lexeme::kind::string ? in_.take() : in_.expect_name("a type"); }

    type starting_with(const lexeme& first, int depth) {
        if (first.is == lexeme::kind::string) return detail::type_of_class(first.value(), depth);
        if (in_.accept(".")) return user_type(first.value(), in_.expect_name("a type"));
        if (in_.accept("<")) {
            type parsed = with_parameters(first, depth + 1);
            in_.expect(">");
            return parsed;
        }
        const auto native =
            first.is == lexeme::kind::word ? detail::native_type_named(first.value()) : std::nullopt;
        return native ? *native : user_type({}, first);
    }

    type with_parameters(const lexeme& name, int depth) {
        if (name.matches("list")) return type::list(nested(depth));
        if (name.matches("set")) return type::set(nested(depth));
        if (name.matches("tuple")) {
            std::vector<type> elements{nested(depth)};
            while (in_.accept(",")) elements.push_back(nested(depth));
            return type::tuple(std::move(elements));
        }
        if (!name.matches("map") && !name.matches("vector"))
            in_.fail(name, "only list, set, map, tuple, vector and frozen have parameters");
        type first = nested(depth);
        in_.expect(",");
        if (name.matches("map")) return type::map(std::move(first), nested(depth));
        return type::vector(std::move(first), dimension());
    }

    std::size_t dimension() {
        const lexeme digits = in_.take();
        const int count = detail::parse_integer<std::int32_t>(digits.text).value_or(0);
        if (count <= 0) in_.fail(digits, fmt::format("expected a dimension from 1 to {}", INT32_MAX));
        return count;
    }

    type user_type(std::string_view keyspace, const lexeme& name) const {
        std::optional<type> found = find_user_type_ ? find_user_type_(keyspace, name.value()) : std::nullopt;
        if (found) return *std::move(found);
        in_.fail(name, fmt::format("there is no type {}{}", detail::quote_name(name.value()),
                                   find_user_type_ ? "" : "; a user type needs a cql::type::resolver"));
    }

    detail::lexeme_reader in_;
    const type::resolver& find_user_type_;
};

}  // namespace

type type::parse(std::string_view text, const resolver& find_user_type) {
    return type_parser{text, find_user_type}.whole();
}

}  // namespace cql
