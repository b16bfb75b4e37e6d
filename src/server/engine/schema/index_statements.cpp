#include <algorithm>

#include "base/text.hpp"
#include "server/engine/schema/schema_plan.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using part = table_index::part;

constexpr std::size_t longest_index_name = 222;

part indexed_part(const table_column& column, std::string_view written) {
    const bool is_frozen = is_collection(column.type) && !column.multi_cell;
    if (is_frozen != (written == "full")) {
        reject_invalid("Cannot create this index on {}: a frozen collection, and nothing else, takes full()",
                       column.name);
    }
    if (is_frozen) return part::full;
    if (column.multi_cell && column.type.id() == type_id::udt) {
        reject_invalid("Cannot create index on non-frozen UDT column {}", column.name);
    }
    if (written.empty()) return column.multi_cell ? part::values : part::simple;
    if (!column.multi_cell || (written != "values" && column.type.id() != type_id::map)) {
        reject_invalid("Cannot create {}() index on {} of type {}", written, column.name, spell(column));
    }
    return written == "values" ? part::values : written == "keys" ? part::keys : part::entries;
}

table_index define_index(const table& target, const ast::create_index& statement) {
    const table_column& column = target.column(statement.column);
    if (target.has_counters()) reject_invalid("Secondary indexes on counter tables aren't supported");
    if (involves_duration(column.type)) reject_invalid("Secondary indexes are not supported on durations");
    if (column.kind == table_column::role::partition_key && target.partition_key().size() == 1) {
        reject_invalid("Cannot create secondary index on the only partition key column {}", column.name);
    }
    table_index made{column.name, indexed_part(column, statement.part)};
    const std::string name = detail::to_lower(statement.implementation);
    if (name == "sai" || name == "storageattachedindex" ||
        name == "org.apache.cassandra.index.sai.storageattachedindex") {
        if (column.type.id() == type_id::blob) reject_invalid("Unsupported type: blob");
        made.storage_attached_as = statement.implementation;
    } else if (!name.empty() && name != "legacy_local_table") {
        not_implemented(fmt::format("The index class '{}'", statement.implementation));
    }
    return made;
}

std::string free_name(const keyspace& space, const ast::create_index& statement) {
    std::string base = fmt::format("{}_{}_idx", statement.target.name, statement.column);
    std::erase_if(base, std::not_fn(is_name_character));
    std::string name = base;
    for (int suffix = 1; space.find_indexed(name); ++suffix) name = fmt::format("{}_{}", base, suffix);
    return name;
}

answer create(database& db, const ast::create_index& statement, const execution& /*call*/) {
    table& target = *db.table_named(statement.target.keyspace, statement.target.name);
    const keyspace& space = modifiable_keyspace(db, target.keyspace());
    if (space.find_indexed(statement.name)) {
        if (statement.if_not_exists) return {};
        reject_invalid("Index '{}' already exists", statement.name);
    }
    const table_index made = define_index(target, statement);
    for (const auto& [name, other] : target.indexes) {
        if (other.target() != made.target() || other.is_storage_attached() != made.is_storage_attached())
            continue;
        if (statement.if_not_exists) return {};
        reject_invalid("This index is a duplicate of existing index {}", name);
    }
    const std::string name = statement.name.empty() ? free_name(space, statement) : statement.name;
    check_object_name(errc::config_error, "Index", name, longest_index_name);
    target.indexes.emplace(name, made);
    return publish(db, schema_change::verb::updated, target);
}

answer drop(database& db, const ast::drop_index& statement, const execution& /*call*/) {
    const auto& [keyspace_name, name] = statement.target;
    const keyspace* const space = db.find_keyspace(keyspace_name);
    table* const target = space ? space->find_indexed(name) : nullptr;
    if (!target) {
        if (statement.if_exists) return {};
        reject_invalid("Index '{}.{}' doesn't exist", keyspace_name, name);
    }
    target->indexes.erase(name);
    return publish(db, schema_change::verb::updated, *target);
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_index& statement) {
    return make_schema_plan(unit, statement, create);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_index& statement) {
    return make_schema_plan(unit, statement, drop);
}

}  // namespace cql::server
