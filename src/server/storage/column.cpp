#include "server/storage/column.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "types/lexer.hpp"

namespace cql::server {

std::string spell(const type& of, bool multi_cell) {
    if (of.parameters().empty()) return to_string(of);
    std::string text = detail::spell_name(of.name());
    if (of.id() != type_id::udt) {
        const std::string parts =
            detail::join(of.parameters(), [](const type& part) { return spell(part, false); });
        if (of.id() == type_id::vector) return fmt::format("vector<{}, {}>", parts, of.dimension());
        const std::string_view name = of.id() == type_id::list  ? "list"
                                      : of.id() == type_id::set ? "set"
                                      : of.id() == type_id::map ? "map"
                                                                : "tuple";
        text = fmt::format("{}<{}>", name, parts);
    }
    return multi_cell ? text : fmt::format("frozen<{}>", text);
}

bool involves_duration(const type& whole) {
    return whole.id() == type_id::duration || std::ranges::any_of(whole.parameters(), involves_duration);
}

bool involves_user_type(const type& whole, std::string_view name) {
    return (whole.id() == type_id::udt && whole.name() == name) ||
           std::ranges::any_of(whole.parameters(),
                               [&](const type& part) { return involves_user_type(part, name); });
}

type with_user_type(const type& whole, const type& user_type) {
    if (whole.id() == type_id::udt && whole.name() == user_type.name()) return user_type;
    std::vector<type> parts;
    for (const type& part : whole.parameters()) parts.push_back(with_user_type(part, user_type));
    switch (whole.id()) {
        case type_id::list: return type::list(parts[0]);
        case type_id::set: return type::set(parts[0]);
        case type_id::map: return type::map(parts[0], parts[1]);
        case type_id::vector: return type::vector(parts[0], whole.dimension());
        case type_id::tuple: return type::tuple(std::move(parts));
        case type_id::udt:
            return type::udt(std::string{whole.keyspace()}, std::string{whole.name()},
                             {whole.field_names().begin(), whole.field_names().end()}, std::move(parts));
        default: return whole;
    }
}

}  // namespace cql::server
