#include "control/schema_tables.hpp"

#include <algorithm>
#include <tuple>

#include "topology/type_resolver.hpp"

namespace cql::detail {
namespace {

using text_list = std::vector<std::string>;
using text_map = std::map<std::string, std::string>;

template <class T = std::string>
T column_or_default(const row& source, std::string_view name) {
    return optional_column<T>(source, name).value_or(T{});
}

std::vector<declared_type> declared_types(const row& source, std::string_view name) {
    std::vector<declared_type> types;
    for (std::string& text : column_or_default<text_list>(source, name)) types.push_back({std::move(text)});
    return types;
}

user_type_metadata read_user_type(const row& source) {
    user_type_metadata found{.name = source.get<std::string>("type_name")};
    const auto names = column_or_default<text_list>(source, "field_names");
    const auto types = declared_types(source, "field_types");
    for (std::size_t i = 0; i < std::min(names.size(), types.size()); ++i)
        found.fields.push_back({names[i], types[i]});
    return found;
}

/// Servers differ in their options, so every column that is not known to be something else counts as one.
table_metadata read_table(const row& source, bool is_view) {
    constexpr auto not_options =
        std::to_array<std::string_view>({"keyspace_name", "table_name", "view_name", "id", "base_table_id",
                                         "base_table_name", "include_all_columns", "where_clause"});
    table_metadata found{.name = source.get<std::string>(is_view ? "view_name" : "table_name"),
                         .id = column_or_default<uuid>(source, "id")};
    for (std::size_t i = 0; i < source.size(); ++i) {
        const std::string& name = source.columns()[i].name;
        if (!source.is_null(i) && !std::ranges::contains(not_options, name))
            found.options.emplace(name, source.get<value>(i));
    }
    if (is_view) {
        found.view = {column_or_default(source, "base_table_name"), column_or_default(source, "where_clause"),
                      column_or_default<bool>(source, "include_all_columns")};
    }
    return found;
}

column_metadata read_column(const row& source) {
    using enum column_metadata::role;
    const std::string kind = column_or_default(source, "kind");
    return {.name = source.get<std::string>("column_name"),
            .declared = {column_or_default(source, "type")},
            .kind = kind == "partition_key" ? partition_key
                    : kind == "clustering"  ? clustering_key
                    : kind == "static"      ? static_
                                            : regular,
            .descending = column_or_default(source, "clustering_order") == "desc"};
}

function_metadata read_function(const row& source) {
    return {.name = source.get<std::string>("function_name"),
            .argument_names = column_or_default<text_list>(source, "argument_names"),
            .argument_types = declared_types(source, "argument_types"),
            .return_type = {column_or_default(source, "return_type")},
            .language = column_or_default(source, "language"),
            .body = column_or_default(source, "body"),
            .called_on_null_input = column_or_default<bool>(source, "called_on_null_input")};
}

aggregate_metadata read_aggregate(const row& source) {
    return {.name = source.get<std::string>("aggregate_name"),
            .argument_types = declared_types(source, "argument_types"),
            .return_type = {column_or_default(source, "return_type")},
            .state_type = {column_or_default(source, "state_type")},
            .state_function = column_or_default(source, "state_func"),
            .final_function = column_or_default(source, "final_func"),
            .initial_condition = column_or_default(source, "initcond")};
}

/// One keyspace's share of the rows.
struct keyspace_rows {
    [[nodiscard]] const std::vector<const row*>& of(schema_table table) const {
        return rows[static_cast<std::size_t>(table)];
    }

    std::array<std::vector<const row*>, schema_table_count> rows;
};

std::map<std::string, table_metadata, std::less<>> read_tables_and_views(const keyspace_rows& source) {
    std::map<std::string, table_metadata, std::less<>> found;
    for (const schema_table kind : {schema_table::tables, schema_table::views}) {
        for (const row* const each : source.of(kind)) {
            table_metadata table = read_table(*each, kind == schema_table::views);
            found.emplace(std::string{table.name}, std::move(table));
        }
    }
    const auto parent_of = [&](const row& child) {
        const auto parent = found.find(child.get<std::string_view>("table_name"));
        return parent == found.end() ? nullptr : &parent->second;
    };

    std::vector<std::tuple<table_metadata*, std::int32_t, column_metadata>> columns;
    for (const row* const each : source.of(schema_table::columns)) {
        if (table_metadata* const parent = parent_of(*each)) {
            columns.emplace_back(parent, column_or_default<std::int32_t>(*each, "position"),
                                 read_column(*each));
        }
    }
    std::ranges::stable_sort(
        columns, {}, [](const auto& each) { return std::pair{std::get<2>(each).kind, std::get<1>(each)}; });
    for (auto& [parent, position, column] : columns) parent->columns.push_back(std::move(column));

    for (const row* const each : source.of(schema_table::indexes)) {
        if (table_metadata* const parent = parent_of(*each)) {
            parent->indexes.push_back({each->get<std::string>("index_name"), column_or_default(*each, "kind"),
                                       column_or_default<text_map>(*each, "options")});
        }
    }
    return found;
}

void update_keyspace(keyspace_metadata& keyspace, const schema_scope& scope, const keyspace_rows& source) {
    const row& own = *source.of(schema_table::keyspaces).front();
    keyspace.replication = own.get<text_map>("replication");
    keyspace.durable_writes = optional_column<bool>(own, "durable_writes").value_or(true);
    keyspace.uses_tablets = std::ranges::any_of(
        source.of(schema_table::scylla_keyspaces),
        [](const row* each) { return optional_column<std::int32_t>(*each, "initial_tablets").has_value(); });

    const auto forget = [&](schema_table table, auto& objects) {
        if (scope.has(table)) scope.name ? static_cast<void>(objects.erase(*scope.name)) : objects.clear();
    };
    forget(schema_table::types, keyspace.types);
    forget(schema_table::tables, keyspace.tables);
    forget(schema_table::views, keyspace.views);
    forget(schema_table::functions, keyspace.functions);
    forget(schema_table::aggregates, keyspace.aggregates);

    for (const row* const each : source.of(schema_table::types)) {
        auto found = std::make_shared<const user_type_metadata>(read_user_type(*each));
        keyspace.types.emplace(found->name, found);
    }
    if (scope.has(schema_table::types)) resolve_user_types(keyspace);

    type_resolver resolver{keyspace};
    const auto add = [&](auto& objects, auto object) {
        auto resolved = resolver.resolved(std::move(object));
        objects.emplace(resolved->name, resolved);
    };
    for (auto& [name, table] : read_tables_and_views(source)) {
        auto& group = table.view ? keyspace.views : keyspace.tables;
        add(group, std::move(table));
    }
    for (const row* const each : source.of(schema_table::functions))
        add(keyspace.functions, read_function(*each));
    for (const row* const each : source.of(schema_table::aggregates))
        add(keyspace.aggregates, read_aggregate(*each));
}

}  // namespace

void apply_schema(const schema_scope& scope, const schema_scope::rows_by_table& rows,
                  keyspace_map& keyspaces) {
    std::map<std::string_view, keyspace_rows> found;
    for (std::size_t table = 0; table < schema_table_count; ++table) {
        for (const row& each : rows[table])
            found[each.get<std::string_view>("keyspace_name")].rows[table].push_back(&each);
    }
    std::erase_if(found, [](const auto& entry) { return entry.second.of(schema_table::keyspaces).empty(); });
    std::erase_if(keyspaces, [&](const auto& entry) {
        return entry.first == scope.keyspace.value_or(entry.first) && !found.contains(entry.first);
    });

    for (const auto& [name, source] : found) {
        std::shared_ptr<const keyspace_metadata>& entry = keyspaces[std::string{name}];
        keyspace_metadata changed = entry ? *entry : keyspace_metadata{.name = std::string{name}};
        update_keyspace(changed, scope, source);
        entry = std::make_shared<const keyspace_metadata>(std::move(changed));
    }
}

}  // namespace cql::detail
