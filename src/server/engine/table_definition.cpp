#include "server/engine/table_definition.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/engine/table_options.hpp"
#include "server/rejection.hpp"
#include "types/native_types.hpp"

namespace cql::server {
namespace {

struct resolved_type {
    cql::type type;
    std::string spelling;
    bool multi_cell = false;
};

resolved_type resolve_simple(const std::string& name) {
    const std::optional<type_id> id = detail::native_type_named(name);
    if (!id) reject_invalid("Unknown type {}", name);
    if (!is_implemented(*id)) not_implemented("The type " + name);
    return {*id, to_string(type{*id})};
}

resolved_type resolve(const ast::type_name& written, bool frozen) {
    if (written.parameters.empty()) return resolve_simple(written.name);
    if (written.name == "frozen") {
        const ast::type_name& inner = written.parameters.front();
        if (inner.parameters.empty()) {
            reject(errc::syntax_error, "frozen<> is only allowed on collections (got {})", inner.name);
        }
        return resolve(inner, true);
    }
    std::vector<resolved_type> parts;
    for (const ast::type_name& parameter : written.parameters) {
        if (parts.emplace_back(resolve(parameter, frozen)).multi_cell) {
            reject_invalid("Non-frozen collections are not allowed inside collections: {}",
                           parts.back().spelling);
        }
    }
    const std::string spelling =
        fmt::format("{}<{}>", written.name, detail::join(parts, std::mem_fn(&resolved_type::spelling)));
    const type& first = parts.front().type;
    return {written.name == "map"   ? type::map(first, parts.back().type)
            : written.name == "set" ? type::set(first)
                                    : type::list(first),
            frozen ? fmt::format("frozen<{}>", spelling) : spelling, !frozen};
}

/// Moves the columns called `names` out of `columns`.
std::vector<column_definition> take_key(std::vector<column_definition>& columns,
                                        std::span<const std::string> names) {
    std::vector<column_definition> taken;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(columns, name, &column_definition::name);
        if (found == columns.end()) reject_invalid("Unknown or repeated column '{}' in PRIMARY KEY", name);
        if (found->multi_cell) {
            reject_invalid("Invalid non-frozen collection type {} for PRIMARY KEY column '{}'",
                           found->declared_type, name);
        }
        taken.push_back(std::move(*found));
        columns.erase(found);
    }
    return taken;
}

void apply_order(std::span<column_definition> clustering_key, std::span<const ast::ordering> order) {
    for (std::size_t i = 0; i < order.size(); ++i) {
        if (i == clustering_key.size() || clustering_key[i].name != order[i].column) {
            reject_invalid("CLUSTERING ORDER must name the clustering columns in their order, but has {}",
                           order[i].column);
        }
        clustering_key[i].descending = order[i].descending;
    }
}

}  // namespace

column_definition define_column(const ast::column_declaration& declaration) {
    check_key_size(declaration.name.size());  // It becomes a key in `system_schema.columns`.
    resolved_type resolved = resolve(declaration.type, false);
    return {declaration.name, std::move(resolved.type), std::move(resolved.spelling), resolved.multi_cell};
}

std::shared_ptr<table> define_table(database& db, std::string keyspace, const ast::create_table& statement) {
    std::vector<column_definition> columns;
    for (const ast::column_declaration& declaration : statement.columns) {
        if (std::ranges::find(columns, declaration.name, &column_definition::name) != columns.end()) {
            reject_invalid("Duplicate column '{}' declaration for table '{}'", declaration.name,
                           statement.table.name);
        }
        columns.push_back(define_column(declaration));
    }
    if (statement.partition_key.empty()) {
        reject_invalid("No PRIMARY KEY specifed for table '{}' (exactly one required)", statement.table.name);
    }
    auto partition_key = take_key(columns, statement.partition_key);
    auto clustering_key = take_key(columns, statement.clustering_key);
    apply_order(clustering_key, statement.clustering_order);

    auto defined =
        std::make_shared<table>(std::move(keyspace), statement.table.name, db.new_uuid(),
                                db.identity.partitioner, std::move(partition_key), std::move(clustering_key));
    for (column_definition& column : columns) defined->add_column(std::move(column));
    defined->options = table_options(statement.options);
    return defined;
}

}  // namespace cql::server
