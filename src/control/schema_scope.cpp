#include "control/schema_scope.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cql::detail {
namespace {

using enum schema_table;

/// Past this many objects, reading everything takes less time.
constexpr std::size_t max_scopes = 64;

struct table_names {
    std::string_view table;
    std::string_view object_column;
};

constexpr std::array<table_names, schema_table_count> names{{{"keyspaces", ""},
                                                             {"types", "type_name"},
                                                             {"tables", "table_name"},
                                                             {"views", "view_name"},
                                                             {"columns", "table_name"},
                                                             {"indexes", "table_name"},
                                                             {"functions", "function_name"},
                                                             {"aggregates", "aggregate_name"},
                                                             {"scylla_keyspaces", ""}}};

constexpr unsigned bit(schema_table table) noexcept { return 1U << static_cast<int>(table); }
constexpr unsigned every_table = bit(scylla_keyspaces) - 1;

/// A change to a view or an index is announced as one to a table.
unsigned tables_for(const schema_change& change) noexcept {
    switch (change.target) {
        case schema_change::object::table: return bit(tables) | bit(views) | bit(columns) | bit(indexes);
        case schema_change::object::type: return bit(types);
        case schema_change::object::function: return bit(functions);
        case schema_change::object::aggregate: return bit(aggregates);
        case schema_change::object::keyspace: break;
    }
    // Protocol v3 has no word for functions, and announces a change to one as an update of its keyspace.
    return change.change == schema_change::verb::updated ? bit(functions) | bit(aggregates) : every_table;
}

}  // namespace

void schema_scope::add_queries(std::vector<system_query>& queries) const {
    for (std::size_t i = 0; i < schema_table_count; ++i) {
        const auto table = static_cast<schema_table>(i);
        if (!has(table)) continue;
        // Not every server that speaks the protocol has every kind of object.
        system_query query{
            .text = fmt::format("SELECT * FROM system_schema.{}", names[i].table),
            .may_be_missing = table != keyspaces && table != schema_table::tables && table != columns};
        if (keyspace) {
            query.text += " WHERE keyspace_name = ?";
            query.values.push_back(*keyspace);
        }
        if (name && !names[i].object_column.empty()) {
            query.text += fmt::format(" AND {} = ?", names[i].object_column);
            query.values.push_back(*name);
        }
        queries.push_back(std::move(query));
    }
}

schema_scope::rows_by_table schema_scope::take_rows(std::span<const table_rows>& answers) const {
    rows_by_table taken;
    for (std::size_t i = 0; i < schema_table_count; ++i) {
        if (has(static_cast<schema_table>(i))) taken[i] = std::exchange(answers, answers.subspan(1)).front();
    }
    return taken;
}

/// The keyspace's own row is always read too, since its event may not have come yet.
void stale_schema::add(const schema_change& change) {
    if (everything_) return;
    const bool whole_keyspace = change.target == schema_change::object::keyspace;
    scopes_.insert({bit(keyspaces) | tables_for(change), change.keyspace,
                    whole_keyspace ? std::nullopt : std::optional{change.name}});
    everything_ = scopes_.size() > max_scopes;
}

std::vector<schema_scope> stale_schema::scopes(const std::optional<std::vector<std::string>>& detailed,
                                               bool on_scylla) const {
    std::vector<schema_scope> wanted;
    if (!everything_) {
        for (schema_scope scope : scopes_) {
            if (detailed && !std::ranges::contains(*detailed, scope.keyspace)) scope.tables = bit(keyspaces);
            wanted.push_back(std::move(scope));
        }
    } else if (detailed) {
        wanted.push_back({bit(keyspaces)});
        for (const std::string& keyspace : *detailed) wanted.push_back({every_table, keyspace});
    } else {
        wanted.push_back({every_table});
    }
    for (schema_scope& scope : wanted) scope.tables |= on_scylla ? bit(scylla_keyspaces) : 0;
    return wanted;
}

}  // namespace cql::detail
