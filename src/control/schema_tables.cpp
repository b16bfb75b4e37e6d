#include "control/schema_tables.hpp"

#include <algorithm>
#include <tuple>

namespace cql::detail {
namespace {

column_metadata::role role_named(std::string_view kind) noexcept {
    using enum column_metadata::role;
    if (kind == "partition_key") return partition_key;
    if (kind == "clustering") return clustering_key;
    return kind == "static" ? static_ : regular;
}

}  // namespace

std::vector<system_query> schema_queries(const std::optional<std::string>& keyspace) {
    const std::string filter = keyspace ? " WHERE keyspace_name = ?" : "";
    return {
        {"SELECT keyspace_name, durable_writes, replication FROM system_schema.keyspaces" + filter, keyspace},
        {"SELECT keyspace_name, table_name FROM system_schema.tables" + filter, keyspace},
        {"SELECT keyspace_name, table_name, column_name, clustering_order, kind, position, type "
         "FROM system_schema.columns" +
             filter,
         keyspace}};
}

keyspace_map read_keyspaces(std::span<const table_rows> tables) {
    std::map<std::string_view, keyspace_metadata> keyspaces;
    for (const row& source : tables[0]) {
        const auto name = source.get<std::string_view>("keyspace_name");
        keyspaces[name] = {.name = std::string{name},
                           .replication = source.get<std::map<std::string, std::string>>("replication"),
                           .durable_writes = optional_column<bool>(source, "durable_writes").value_or(true)};
    }

    const auto keyspace_of = [&](const row& source) {
        const auto found = keyspaces.find(source.get<std::string_view>("keyspace_name"));
        return found == keyspaces.end() ? nullptr : &found->second;
    };
    for (const row& source : tables[1]) {
        const auto name = source.get<std::string>("table_name");
        if (keyspace_metadata* const parent = keyspace_of(source)) parent->tables[name].name = name;
    }

    struct placed_column {
        table_metadata* table;
        std::int32_t position;
        column_metadata column;
    };
    std::vector<placed_column> columns;
    for (const row& source : tables[2]) {
        keyspace_metadata* const parent = keyspace_of(source);
        if (!parent) continue;
        const auto table = parent->tables.find(source.get<std::string_view>("table_name"));
        if (table == parent->tables.end()) continue;
        const auto text = [&](std::string_view name) {
            return optional_column<std::string>(source, name).value_or("");
        };
        columns.push_back({&table->second,
                           optional_column<std::int32_t>(source, "position").value_or(-1),
                           {text("column_name"), text("type"), role_named(text("kind")),
                            text("clustering_order") == "desc"}});
    }
    std::ranges::stable_sort(
        columns, {}, [](const placed_column& each) { return std::tuple{each.column.kind, each.position}; });
    for (placed_column& each : columns) each.table->columns.push_back(std::move(each.column));

    keyspace_map finished;
    for (auto& [name, keyspace] : keyspaces) {
        finished.emplace(name, std::make_shared<const keyspace_metadata>(std::move(keyspace)));
    }
    return finished;
}

}  // namespace cql::detail
