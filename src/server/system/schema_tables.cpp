#include "server/system/schema_tables.hpp"

namespace cql::server {
namespace {

using role = table_column::role;

table& schema_table(database& db, std::string_view name) { return *db.table_named("system_schema", name); }

std::string_view kind_of(const table_column& column) noexcept {
    if (column.kind == role::partition_key) return "partition_key";
    if (column.is_static()) return "static";
    return column.kind == role::clustering_key ? "clustering" : "regular";
}

std::string_view order_name(const table_column& column) noexcept {
    if (column.kind != role::clustering_key) return "none";
    return column.descending ? "desc" : "asc";
}

/// Cassandra does not store the defaults of its newer options.
bool is_left_null(std::string_view option, const blob& setting) {
    if (option == "memtable") return setting == encode_text("default");
    if (option == "cdc") return setting == encode_boolean(false);
    return (option == "allow_auto_snapshot" || option == "incremental_backups") &&
           setting == encode_boolean(true);
}

void put_table(database& db, const table& described) {
    std::vector<std::string> flags{"compound"};
    if (described.has_counters()) flags.emplace_back("counter");
    table::named_values values{
        {"keyspace_name", encode_text(described.keyspace())},
        {"table_name", encode_text(described.name())},
        {"id", encode_uuid(described.id())},
        {"flags", encode_text_set(flags)},
        {"dclocal_read_repair_chance", blob(sizeof(double))},
        {"read_repair_chance", blob(sizeof(double))},
    };
    for (const auto& [name, setting] : described.options) {
        if (!is_left_null(name, setting)) values.emplace_back(name, setting);
    }
    schema_table(db, "tables").put(values);

    table& columns = schema_table(db, "columns");
    for (const table_column& column : described.columns()) {
        columns.put({
            {"keyspace_name", encode_text(described.keyspace())},
            {"table_name", encode_text(described.name())},
            {"column_name", encode_text(column.name)},
            {"clustering_order", encode_text(order_name(column))},
            {"column_name_bytes", encode_text(column.name)},
            {"kind", encode_text(kind_of(column))},
            {"position", encode_integer(!column.is_key() ? -1 : static_cast<std::int32_t>(column.position))},
            {"type", encode_text(spell(column))},
        });
    }
    for (const auto& [name, column] : described.dropped_columns()) {
        schema_table(db, "dropped_columns")
            .put({
                {"keyspace_name", encode_text(described.keyspace())},
                {"table_name", encode_text(described.name())},
                {"column_name", encode_text(name)},
                {"dropped_time", encode_integer(column.dropped_at / 1000)},
                {"kind", encode_text(kind_of(column))},
                {"type", encode_text(spell(column))},
            });
    }
    for (const auto& [name, index] : described.indexes) {
        std::map<std::string, std::string> options{{"target", index.target()}};
        if (index.is_storage_attached()) options.emplace("class_name", index.storage_attached_as);
        schema_table(db, "indexes")
            .put({
                {"keyspace_name", encode_text(described.keyspace())},
                {"table_name", encode_text(described.name())},
                {"index_name", encode_text(name)},
                {"kind", encode_text(index.is_storage_attached() ? "CUSTOM" : "COMPOSITES")},
                {"options", encode_text_map(options)},
            });
    }
}

void put_type(database& db, const user_type& described) {
    schema_table(db, "types")
        .put({
            {"keyspace_name", encode_text(described.type.keyspace())},
            {"type_name", encode_text(described.type.name())},
            {"field_names", encode_text_list(described.type.field_names())},
            {"field_types", encode_text_list(described.spell_fields())},
        });
}

void put_keyspace(database& db, const keyspace& described) {
    schema_table(db, "keyspaces")
        .put({
            {"keyspace_name", encode_text(described.name)},
            {"durable_writes", encode_boolean(described.durable_writes)},
            {"replication", encode_text_map(described.replication)},
        });
    if (described.tablets_per_table != 0) {
        schema_table(db, "scylla_keyspaces")
            .put({
                {"keyspace_name", encode_text(described.name)},
                {"initial_tablets", encode_integer(static_cast<std::int32_t>(described.tablets_per_table))},
            });
    }
    for (const auto& [name, each] : described.tables) put_table(db, *each);
    for (const auto& [name, each] : described.types) put_type(db, each);
}

}  // namespace

void show_in_schema_tables(database& db, const schema_change& change) {
    using object = schema_change::object;
    const auto where = partition_position::of(db.identity.partitioner, {encode_text(change.keyspace)});
    const key prefix = change.name.empty() ? key{} : key{encode_text(change.name)};
    const auto purge = [&](std::string_view name) { schema_table(db, name).data().purge(where, prefix); };
    if (change.target == object::keyspace) purge("keyspaces");
    if (change.target == object::keyspace && db.identity.is_scylla) purge("scylla_keyspaces");
    if (change.target != object::table) purge("types");
    if (change.target != object::type) {
        for (const std::string_view name : {"tables", "columns", "dropped_columns", "indexes"}) purge(name);
    }
    if (change.change != schema_change::verb::dropped) {
        const keyspace& space = db.keyspace_named(change.keyspace);
        if (change.target == object::keyspace) put_keyspace(db, space);
        if (change.target == object::table) put_table(db, *space.tables.at(change.name));
        if (change.target == object::type) put_type(db, space.types.at(change.name));
    }
    db.schema_version = db.new_uuid();
}

}  // namespace cql::server
