#include "server/engine/schema/create_statements.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cql/value.hpp>

#include "base/text.hpp"
#include "types/lexer.hpp"

namespace cql::server {
namespace {

std::string full_name(std::string_view keyspace, std::string_view name) {
    return fmt::format("{}.{}", detail::spell_name(keyspace), detail::spell_name(name));
}

std::string name_of(const table_column& column) { return detail::spell_name(column.name); }

std::string literal(const type& of, bytes_view bytes) {
    return cql::value::from_bytes(of, bytes).to_literal();
}

std::string primary_key_of(const table& described) {
    std::string parts = detail::join(described.partition_key(), name_of);
    if (described.partition_key().size() > 1) parts = fmt::format("({})", parts);
    for (const table_column& column : described.clustering_key()) parts += ", " + name_of(column);
    return fmt::format("PRIMARY KEY ({})", parts);
}

}  // namespace

std::string create_statement(const keyspace& space) {
    replication_settings settings = space.replication;
    if (settings.at("class").starts_with(strategy::package))
        settings.at("class").erase(0, strategy::package.size());
    return fmt::format(
        "CREATE KEYSPACE {} WITH replication = {}  AND durable_writes = {};", detail::spell_name(space.name),
        literal(type::map(type_id::text, type_id::text), encode_text_map(settings)), space.durable_writes);
}

std::string create_statement(const user_type& described) {
    std::vector<std::string> fields = described.spell_fields();
    for (std::size_t i = 0; i < fields.size(); ++i)
        fields[i].insert(0, detail::spell_name(described.type.field_names()[i]) + " ");
    return fmt::format("CREATE TYPE {} (\n    {}\n);",
                       full_name(described.type.keyspace(), described.type.name()),
                       fmt::join(fields, ",\n    "));
}

std::string create_statement(const table& described, const table& schema_tables) {
    const bool has_simple_key = described.partition_key().size() == 1 && described.clustering_key().empty();
    std::vector<std::string> lines;
    for (const table_column& column : described.columns()) {
        lines.push_back(fmt::format("{} {}{}", name_of(column), spell(column),
                                    column.is_static()                  ? " static"
                                    : column.is_key() && has_simple_key ? " PRIMARY KEY"
                                                                        : ""));
    }
    if (!has_simple_key) lines.push_back(primary_key_of(described));

    std::vector<std::string> options;
    if (!described.clustering_key().empty()) {
        const auto with_direction = [](const table_column& column) {
            return name_of(column) + (column.descending ? " DESC" : " ASC");
        };
        options.push_back(fmt::format("CLUSTERING ORDER BY ({})",
                                      detail::join(described.clustering_key(), with_direction)));
    }
    for (const auto& [name, setting] : described.options) {
        options.push_back(fmt::format("{} = {}", name, literal(schema_tables.column(name).type, setting)));
    }
    // Cassandra's order is that of the names, but for this one.
    const auto place_of = [&](std::string_view name) {
        return std::ranges::find_if(options, [&](const std::string& each) { return each.starts_with(name); });
    };
    const auto memtable = place_of("memtable =");
    std::rotate(place_of("crc_check_chance"), memtable, std::next(memtable));
    return fmt::format("CREATE TABLE {} (\n    {}\n) WITH {};",
                       full_name(described.keyspace(), described.name()), fmt::join(lines, ",\n    "),
                       fmt::join(options, "\n    AND "));
}

std::string create_statement(const table& indexed, const std::string& index) {
    const table_index& described = indexed.indexes.at(index);
    const bool is_custom = described.is_storage_attached();
    return fmt::format("CREATE {}INDEX {} ON {} ({}){};", is_custom ? "CUSTOM " : "",
                       detail::spell_name(index), full_name(indexed.keyspace(), indexed.name()),
                       described.target(),
                       is_custom ? fmt::format(" USING '{}'", described.storage_attached_as) : "");
}

std::vector<const user_type*> types_in_order(const keyspace& space) {
    std::vector<const user_type*> ordered;
    for (const auto& [name, each] : space.types) {
        const auto uses_it = [&used = name](const user_type* other) {
            return involves_user_type(other->type, used);
        };
        ordered.insert(std::ranges::find_if(ordered, uses_it), &each);
    }
    return ordered;
}

}  // namespace cql::server
