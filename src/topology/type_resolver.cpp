#include "topology/type_resolver.hpp"

#include <cql/error.hpp>

namespace cql::detail {

void type_resolver::resolve(declared_type& declared) {
    // Entered first, so that a type which is said to contain itself ends at a custom one.
    const auto [entry, is_new] = known_.try_emplace(declared.text, type::custom(declared.text));
    if (is_new && depth_ < type::max_depth) {
        ++depth_;
        try {
            entry->second = type::parse(declared.text, [this](std::string_view, std::string_view name) {
                return user_type_named(name);
            });
        } catch (const error&) {  // NOLINT(bugprone-empty-catch): it stays a custom type
        }
        --depth_;
    }
    declared.type = entry->second;
}

std::optional<type> type_resolver::user_type_named(std::string_view name) {
    const auto found = keyspace_.types.find(name);
    if (found == keyspace_.types.end()) return std::nullopt;
    return resolved(*found->second)->type;
}

std::shared_ptr<const user_type_metadata> type_resolver::resolved(user_type_metadata user_type) {
    std::vector<std::string> names;
    std::vector<type> types;
    for (user_type_metadata::field& field : user_type.fields) {
        resolve(field.declared);
        names.push_back(field.name);
        types.push_back(field.declared.type);
    }
    user_type.type = type::udt(keyspace_.name, user_type.name, std::move(names), std::move(types));
    return std::make_shared<const user_type_metadata>(std::move(user_type));
}

std::shared_ptr<const table_metadata> type_resolver::resolved(table_metadata table) {
    for (column_metadata& column : table.columns) resolve(column.declared);
    return std::make_shared<const table_metadata>(std::move(table));
}

std::shared_ptr<const function_metadata> type_resolver::resolved(function_metadata function) {
    for (declared_type& argument : function.argument_types) resolve(argument);
    resolve(function.return_type);
    return std::make_shared<const function_metadata>(std::move(function));
}

std::shared_ptr<const aggregate_metadata> type_resolver::resolved(aggregate_metadata aggregate) {
    for (declared_type& argument : aggregate.argument_types) resolve(argument);
    resolve(aggregate.return_type);
    resolve(aggregate.state_type);
    return std::make_shared<const aggregate_metadata>(std::move(aggregate));
}

void resolve_user_types(keyspace_metadata& keyspace) {
    type_resolver resolver{keyspace};
    const auto renew = [&](auto&... groups) {
        const auto renew_group = [&](auto& objects) {
            for (auto& [name, object] : objects) object = resolver.resolved(*object);
        };
        (renew_group(groups), ...);
    };
    renew(keyspace.types, keyspace.tables, keyspace.views, keyspace.functions, keyspace.aggregates);
}

}  // namespace cql::detail
