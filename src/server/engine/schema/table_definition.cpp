#include "server/engine/schema/table_definition.hpp"

#include <algorithm>
#include <set>

#include "server/engine/limits.hpp"
#include "server/engine/schema/table_options.hpp"
#include "server/engine/schema/type_names.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

/// Moves the columns called `names` out of `columns`.
std::vector<table_column> take_key(std::vector<table_column>& columns, std::span<const std::string> names) {
    std::vector<table_column> taken;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(columns, name, &table_column::name);
        if (found == columns.end()) reject_invalid("Unknown or repeated column '{}' in PRIMARY KEY", name);
        const bool is_fit =
            !found->multi_cell && found->type.id() != type_id::counter && !involves_duration(found->type);
        if (!is_fit) {
            reject_invalid("Invalid {}type {} for PRIMARY KEY column '{}'",
                           found->multi_cell ? "non-frozen " : "", spell(*found), name);
        }
        if (found->is_static()) reject_invalid("Static column '{}' cannot be part of the PRIMARY KEY", name);
        taken.push_back(std::move(*found));
        columns.erase(found);
    }
    return taken;
}

void apply_order(std::span<table_column> clustering_key, std::span<const ast::ordering> order) {
    for (std::size_t i = 0; i < order.size(); ++i) {
        if (i == clustering_key.size() || clustering_key[i].name != order[i].column) {
            reject_invalid("CLUSTERING ORDER must name the clustering columns in their order, but has {}",
                           order[i].column);
        }
        clustering_key[i].descending = order[i].descending;
    }
}

}  // namespace

table_column define_column(const keyspace& space, const ast::declaration& declaration) {
    using enum table_column::role;
    check_key_size(declaration.name.size());  // It becomes a key in `system_schema.columns`.
    auto [of, multi_cell] = resolve_type(space, declaration.type);
    if (multi_cell && of.id() == type_id::udt &&
        std::ranges::contains(space.types.find(of.name())->second.unfrozen_fields, true)) {
        reject_invalid("Non-frozen UDTs with nested non-frozen collections are not supported");
    }
    return {declaration.name, std::move(of), multi_cell, declaration.is_static ? static_ : regular};
}

void check_column_count(std::size_t count) {
    if (count > limits::columns) reject_invalid("A table may have at most {} columns", limits::columns);
}

void check_fits(const table& target, const table_column& column, bool is_of_counters) {
    if (column.is_static() && target.clustering_key().empty()) {
        reject_invalid(
            "Static columns are only useful (and thus allowed) if the table has at least one clustering "
            "column");
    }
    if (is_of_counters != (column.type.id() == type_id::counter)) {
        // Cassandra finds this at a later stage when a table is altered than when it is made.
        reject(target.options.empty() ? errc::invalid_query : errc::config_error,
               "Cannot mix counter and non counter columns in the same table");
    }
}

std::shared_ptr<table> define_table(database& db, const keyspace& space, const ast::create_table& statement) {
    check_column_count(statement.columns.size());
    std::vector<table_column> columns;
    std::set<std::string_view> names;
    for (const ast::declaration& declaration : statement.columns) {
        if (!names.insert(declaration.name).second) {
            reject_invalid("Duplicate column '{}' declaration for table '{}'", declaration.name,
                           statement.target.name);
        }
        columns.push_back(define_column(space, declaration));
    }
    if (statement.partition_key.empty()) {
        reject_invalid("No PRIMARY KEY specifed for table '{}' (exactly one required)",
                       statement.target.name);
    }
    auto partition_key = take_key(columns, statement.partition_key);
    auto clustering_key = take_key(columns, statement.clustering_key);
    apply_order(clustering_key, statement.clustering_order);

    auto defined =
        std::make_shared<table>(space.name, statement.target.name, db.new_uuid(), db.identity.partitioner,
                                std::move(partition_key), std::move(clustering_key));
    const bool is_of_counters = !columns.empty() && columns.front().type.id() == type_id::counter;
    for (table_column& column : columns) {
        check_fits(*defined, column, is_of_counters);
        defined->add_column(std::move(column));
    }
    defined->options = table_options(statement.options, {}, is_of_counters);
    defined->tablets = {space.tablets_per_table,
                        detail::load_big_endian<std::uint64_t>(defined->id().bytes.data())};
    return defined;
}

}  // namespace cql::server
