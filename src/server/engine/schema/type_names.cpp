#include "server/engine/schema/type_names.hpp"

#include "server/engine/limits.hpp"
#include "server/rejection.hpp"
#include "types/native_types.hpp"

namespace cql::server {
namespace {

void count_parts(const type& whole, int depth, std::size_t& parts) {
    if (depth >= type::max_depth || ++parts > limits::type_parts) {
        reject_invalid("A type may be nested at most {} deep, and have {} parts", type::max_depth,
                       limits::type_parts);
    }
    for (const type& part : whole.parameters()) count_parts(part, depth + 1, parts);
}

resolved_type resolve_user_type(const keyspace& space, const ast::qualified_name& named, bool frozen) {
    if (!named.keyspace.empty() && named.keyspace != space.name) {
        reject_invalid("Statement on keyspace {} cannot refer to a user type in keyspace {}", space.name,
                       named.keyspace);
    }
    const auto found = space.types.find(named.name);
    if (found == space.types.end()) reject_invalid("Unknown type {}.{}", space.name, named.name);
    return {found->second.type, !frozen};
}

resolved_type resolve(const keyspace& space, const ast::type_name& written, bool frozen) {
    if (!written.is_built_in) return resolve_user_type(space, written.named, frozen);
    const std::string& name = written.named.name;
    if (written.parameters.empty()) return {detail::native_type_named(name).value()};
    if (name == "frozen") return resolve(space, written.parameters.front(), true);

    const bool is_always_frozen = name == "tuple" || name == "vector";
    std::vector<type> parts;
    for (const ast::type_name& parameter : written.parameters) {
        const resolved_type part = resolve(space, parameter, frozen || is_always_frozen);
        if (part.multi_cell) {
            reject_invalid("Non-frozen collections and user types are not allowed inside collections: {}",
                           to_string(part.type));
        }
        if (part.type.id() == type_id::counter) reject_invalid("Counters are not allowed inside a {}", name);
        parts.push_back(part.type);
    }
    if (name == "tuple") return {type::tuple(std::move(parts))};
    if (name == "vector") return {type::vector(parts[0], written.dimension)};
    if (name == "list") return {type::list(parts[0]), !frozen};
    if (parts[0].id() == type_id::duration)
        reject_invalid("Durations are not allowed inside sets or as map keys");
    return {name == "set" ? type::set(parts[0]) : type::map(parts[0], parts[1]), !frozen};
}

}  // namespace

resolved_type resolve_type(const keyspace& space, const ast::type_name& written) {
    resolved_type resolved = resolve(space, written, false);
    check_extent(resolved.type);
    return resolved;
}

void check_extent(const type& whole) {
    std::size_t parts = 0;
    count_parts(whole, 0, parts);
}

}  // namespace cql::server
