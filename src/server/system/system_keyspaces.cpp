#include "server/system/system_keyspaces.hpp"

#include <fmt/format.h>

#include "server/engine/schema/table_definition.hpp"
#include "server/language/parser.hpp"
#include "server/system/node_tables.hpp"
#include "server/system/schema_tables.hpp"

namespace cql::server {
namespace {

/// What `local`, `peers` and `peers_v2` say of every node.
constexpr std::string_view node_columns =
    "data_center text, host_id uuid, rack text, release_version text, schema_version uuid, tokens set<text>";

/// What tables and views have in common.
constexpr std::string_view option_columns =
    "additional_write_policy text, allow_auto_snapshot boolean, bloom_filter_fp_chance double, "
    "caching frozen<map<text, text>>, cdc boolean, comment text, compaction frozen<map<text, text>>, "
    "compression frozen<map<text, text>>, crc_check_chance double, dclocal_read_repair_chance double, "
    "default_time_to_live int, extensions frozen<map<text, blob>>, gc_grace_seconds int, id uuid, "
    "incremental_backups boolean, max_index_interval int, memtable text, memtable_flush_period_in_ms int, "
    "min_index_interval int, read_repair text, read_repair_chance double, speculative_retry text";

constexpr std::string_view column_columns =
    "keyspace_name text, table_name text, column_name text, clustering_order text, column_name_bytes blob, "
    "kind text, position int, type text";

/// Adds a keyspace, and then tables to it.
class builder {
public:
    builder(database& db, const std::string& name, keyspace::owner owner,
            replication_settings replication = {{"class", std::string{strategy::local}}})
        : db_{db}, space_{db.keyspaces[name]} {
        space_ = {.name = name, .replication = std::move(replication), .owned_by = owner};
    }

    table& add(const std::string& name, std::string_view primary_key, std::string_view columns,
               std::string_view more_columns = {}) {
        const std::string text = fmt::format(R"(CREATE TABLE "{}" (PRIMARY KEY ({}), {}, {}))", name,
                                             primary_key, columns, more_columns);
        return *(space_.tables[name] = define_table(db_, space_, std::get<ast::create_table>(parse(text))));
    }

private:
    database& db_;
    keyspace& space_;
};

void create_system(database& db) {
    builder tables{db, "system", keyspace::owner::system};
    tables
        .add("local", "key",
             "key text, bootstrapped text, broadcast_address inet, broadcast_port int, cluster_name text, "
             "cql_version text, gossip_generation int, listen_address inet, listen_port int, "
             "native_protocol_version text, partitioner text, rpc_address inet, rpc_port int, "
             "truncated_at map<uuid, blob>",
             node_columns)
        .source = std::bind_front(fill_local, std::cref(db));
    tables.add("peers", "peer", "peer inet, preferred_ip inet, rpc_address inet", node_columns).source =
        std::bind_front(fill_peers, std::cref(db));
    if (db.identity.is_scylla) return;
    tables
        .add("peers_v2", "peer, peer_port",
             "peer inet, peer_port int, native_address inet, native_port int, preferred_ip inet, "
             "preferred_port int",
             node_columns)
        .source = std::bind_front(fill_peers_v2, std::cref(db));
}

void create_system_schema(database& db) {
    builder tables{db, "system_schema", keyspace::owner::system};
    tables.add("keyspaces", "keyspace_name",
               "keyspace_name text, durable_writes boolean, replication frozen<map<text, text>>");
    tables.add("tables", "keyspace_name, table_name",
               "keyspace_name text, table_name text, flags frozen<set<text>>", option_columns);
    tables.add("columns", "keyspace_name, table_name, column_name", column_columns);
    tables.add("views", "keyspace_name, view_name",
               "keyspace_name text, view_name text, base_table_id uuid, base_table_name text, "
               "include_all_columns boolean, where_clause text",
               option_columns);
    tables.add(
        "indexes", "keyspace_name, table_name, index_name",
        "keyspace_name text, table_name text, index_name text, kind text, options frozen<map<text, text>>");
    tables.add("triggers", "keyspace_name, table_name, trigger_name",
               "keyspace_name text, table_name text, trigger_name text, options frozen<map<text, text>>");
    tables.add("dropped_columns", "keyspace_name, table_name, column_name",
               "keyspace_name text, table_name text, column_name text, dropped_time timestamp, kind text, "
               "type text");
    tables.add(
        "types", "keyspace_name, type_name",
        "keyspace_name text, type_name text, field_names frozen<list<text>>, field_types frozen<list<text>>");
    tables.add("functions", "keyspace_name, function_name, argument_types",
               "keyspace_name text, function_name text, argument_types frozen<list<text>>, "
               "argument_names frozen<list<text>>, body text, called_on_null_input boolean, language text, "
               "return_type text");
    tables.add("aggregates", "keyspace_name, aggregate_name, argument_types",
               "keyspace_name text, aggregate_name text, argument_types frozen<list<text>>, final_func text, "
               "initcond text, return_type text, state_func text, state_type text");
    if (db.identity.is_scylla)
        tables.add("scylla_keyspaces", "keyspace_name", "keyspace_name text, initial_tablets int");
}

void create_system_traces(database& db) {
    builder tables{db,
                   "system_traces",
                   keyspace::owner::system,
                   {{"class", std::string{strategy::simple}}, {"replication_factor", "2"}}};
    tables.add(
        "sessions", "session_id",
        "session_id uuid, client inet, command text, coordinator inet, coordinator_port int, duration int, "
        "parameters map<text, text>, request text, started_at timestamp");
    tables.add("events", "session_id, event_id",
               "session_id uuid, event_id timeuuid, activity text, source inet, source_elapsed int, "
               "source_port int, thread text");
}

void create_system_virtual_schema(database& db) {
    builder tables{db, "system_virtual_schema", keyspace::owner::system_virtual};
    tables.add("keyspaces", "keyspace_name", "keyspace_name text");
    tables.add("tables", "keyspace_name, table_name", "keyspace_name text, table_name text, comment text");
    tables.add("columns", "keyspace_name, table_name, column_name", column_columns);
}

}  // namespace

void create_system_keyspaces(database& db) {
    create_system(db);
    create_system_schema(db);
    create_system_traces(db);
    create_system_virtual_schema(db);
    for (const auto& [name, space] : db.keyspaces) {
        if (space.owned_by == keyspace::owner::system) show_in_schema_tables(db, {.keyspace = name});
    }
}

}  // namespace cql::server
