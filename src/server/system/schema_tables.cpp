#include "server/system/schema_tables.hpp"

#include <array>

namespace cql::server {
namespace {

using role = column_definition::role;

table& schema_table(database& db, std::string_view name) { return *db.table_named("system_schema", name); }

std::string_view kind_of(const column_definition& column) noexcept {
    if (column.is == role::partition_key) return "partition_key";
    return column.is == role::clustering ? "clustering" : "regular";
}

std::string_view order_name(const column_definition& column) noexcept {
    if (column.is != role::clustering) return "none";
    return column.descending ? "desc" : "asc";
}

void put_table(database& db, const table& described) {
    table::named_values values{
        {"keyspace_name", encode_text(described.keyspace())},
        {"table_name", encode_text(described.name())},
        {"id", encode_uuid(described.id())},
        {"flags", encode_collection(type::set(type_id::text), std::array{encode_text("compound")})},
    };
    values.insert(values.end(), described.options.begin(), described.options.end());
    schema_table(db, "tables").put(values);

    table& columns = schema_table(db, "columns");
    for (const column_definition& column : described.columns()) {
        columns.put({
            {"keyspace_name", encode_text(described.keyspace())},
            {"table_name", encode_text(described.name())},
            {"column_name", encode_text(column.name)},
            {"clustering_order", encode_text(order_name(column))},
            {"column_name_bytes", encode_text(column.name)},
            {"kind", encode_text(kind_of(column))},
            {"position",
             encode_integer(column.is == role::regular ? -1 : static_cast<std::int32_t>(column.position))},
            {"type", encode_text(column.declared_type)},
        });
    }
}

void put_keyspace(database& db, const keyspace& described) {
    schema_table(db, "keyspaces")
        .put({
            {"keyspace_name", encode_text(described.name)},
            {"durable_writes", encode_boolean(described.durable_writes)},
            {"replication", encode_text_map(described.replication)},
        });
    for (const auto& [name, each] : described.tables) put_table(db, *each);
}

}  // namespace

void publish_schema(database& db, std::string_view keyspace_name, std::string_view table_name) {
    const auto where = partition_position::of(db.identity.partitioner, {encode_text(keyspace_name)});
    const key prefix = table_name.empty() ? key{} : key{encode_text(table_name)};
    schema_table(db, "tables").data().purge(where, prefix);
    schema_table(db, "columns").data().purge(where, prefix);
    if (table_name.empty()) {
        schema_table(db, "keyspaces").data().purge(where, prefix);
        if (const keyspace* space = db.find_keyspace(keyspace_name)) put_keyspace(db, *space);
    } else if (const auto changed = db.find_table(keyspace_name, table_name)) {
        put_table(db, *changed);
    }
    db.schema_version = db.new_uuid();
}

}  // namespace cql::server
