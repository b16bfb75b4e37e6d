#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cql/builder/definitions.hpp>

#include "data/builder/spelling.hpp"

namespace cql {
namespace {

using detail::full_identifier;
using detail::identifier;
using detail::quote_string;

bool can_have_cells(const type& of) noexcept {
    return of.id() == type_id::list || of.id() == type_id::set || of.id() == type_id::map ||
           of.id() == type_id::udt;
}

std::string spell_frozen(const type& of);

std::string spell_unfrozen(const type& of) {
    const std::string inner = of.id() == type_id::udt ? "" : detail::join(of.parameters(), spell_frozen);
    switch (of.id()) {
        case type_id::list: return "list<" + inner + '>';
        case type_id::set: return "set<" + inner + '>';
        case type_id::map: return "map<" + inner + '>';
        case type_id::tuple: return "tuple<" + inner + '>';
        case type_id::vector: return fmt::format("vector<{}, {}>", inner, of.dimension());
        case type_id::udt:
            return of.keyspace().empty() ? identifier(of.name())
                                         : full_identifier({of.keyspace(), of.name()});
        default: return to_string(of);
    }
}

std::string spell_frozen(const type& of) {
    const bool says_so = can_have_cells(of) || of.id() == type_id::tuple;
    return says_so ? "frozen<" + spell_unfrozen(of) + '>' : spell_unfrozen(of);
}

std::string spell_option_map(const option_map& entries) {
    const auto entry = [](const auto& each) {
        return quote_string(each.first) + ": " + quote_string(each.second);
    };
    return '{' + detail::join(entries, entry) + '}';
}

/// The properties behind a WITH.
class with_clause {
public:
    void add(const std::string& property) { text_ += (text_.empty() ? " WITH " : " AND ") + property; }
    void add(const std::string& name, const std::string& literal) { add(name + " = " + literal); }
    void add(const std::string& name, const option_map& entries) {
        if (!entries.empty()) add(name, spell_option_map(entries));
    }

    void add(const table_options& options) {
        if (options.comment) add("comment", quote_string(*options.comment));
        if (options.default_ttl) add("default_time_to_live", std::to_string(options.default_ttl->count()));
        if (options.gc_grace) add("gc_grace_seconds", std::to_string(options.gc_grace->count()));
        add("compaction", options.compaction);
        add("compression", options.compression);
        add("caching", options.caching);
        // The server reads a number or boolean from a string too.
        for (const auto& [name, text] : options.other) add(identifier(name), quote_string(text));
        for (const auto& [name, entries] : options.other_maps) add(identifier(name), entries);
    }

    void add(const keyspace_definition& keyspace) {
        add("replication", keyspace.replication);
        if (keyspace.durable_writes) add("durable_writes", fmt::to_string(*keyspace.durable_writes));
    }

    [[nodiscard]] const std::string& text() const noexcept { return text_; }

private:
    std::string text_;
};

void require_part(bool given, const char* otherwise) {
    if (!given) throw error{errc::invalid_argument, otherwise};
}

std::string required_properties(const auto& source) {
    with_clause with;
    with.add(source);
    require_part(!with.text().empty(), "this statement needs at least one option that is not empty");
    return with.text();
}

std::string create_prefix(std::string_view kind, std::optional<if_not_exists_t> guard) {
    return fmt::format("CREATE {} {}", kind, guard ? "IF NOT EXISTS " : "");
}

std::string drop_prefix(std::string_view kind, std::optional<if_exists_t> guard) {
    return fmt::format("DROP {} {}", kind, guard ? "IF EXISTS " : "");
}

std::string declare_column(const auto& column) {
    return identifier(column.name) + ' ' + to_string(column.type);
}

void declare_each(std::vector<std::string>& out, const auto& columns, const char* suffix = "") {
    for (const auto& each : columns) out.push_back(declare_column(each) + suffix);
}

std::string rename_clause(std::string_view from, std::string_view to) {
    return " RENAME " + identifier(from) + " TO " + identifier(to);
}

std::string spell_index_target(const index_definition& index) {
    std::string name = identifier(index.column);
    switch (index.target) {
        case index_target::keys: return "KEYS(" + name + ')';
        case index_target::values: return "VALUES(" + name + ')';
        case index_target::entries: return "ENTRIES(" + name + ')';
        case index_target::full: return "FULL(" + name + ')';
        default: return name;
    }
}

}  // namespace

column_type::column_type(cql::type of, bool frozen) noexcept
    : type_{std::move(of)}, is_multi_cell_{!frozen && can_have_cells(type_)} {}

column_type column_type::parse(std::string_view text) {
    const auto by_name = [](std::string_view keyspace, std::string_view name) {
        return cql::type::udt(std::string{keyspace}, std::string{name}, {}, {});
    };
    const std::size_t bracket = text.find('<');
    const bool frozen = bracket != std::string_view::npos &&
                        detail::equals_ignoring_case(detail::trim(text.substr(0, bracket)), "frozen");
    return {cql::type::parse(text, by_name), frozen};
}

std::string to_string(const column_type& declared) {
    return declared.is_multi_cell() ? spell_unfrozen(declared.type()) : spell_frozen(declared.type());
}

std::string create_keyspace(const keyspace_definition& keyspace, std::optional<if_not_exists_t> guard) {
    require_part(!keyspace.replication.empty(), "a new keyspace needs its replication");
    return create_prefix("KEYSPACE", guard) + identifier(keyspace.name) + required_properties(keyspace);
}

std::string alter_keyspace(const keyspace_definition& keyspace) {
    return "ALTER KEYSPACE " + identifier(keyspace.name) + required_properties(keyspace);
}

std::string drop_keyspace(std::string_view keyspace, std::optional<if_exists_t> guard) {
    return drop_prefix("KEYSPACE", guard) + identifier(keyspace);
}

std::string create_table(const table_definition& table, std::optional<if_not_exists_t> guard) {
    require_part(!table.partition_key.empty(), "a table needs a partition key");
    std::vector<std::string> columns;
    declare_each(columns, table.partition_key);
    declare_each(columns, table.clustering_key);
    declare_each(columns, table.static_columns, " STATIC");
    declare_each(columns, table.columns);

    const auto name_of = [](const auto& column) { return identifier(column.name); };
    std::string key = '(' + detail::join(table.partition_key, name_of) + ')';
    with_clause with;
    if (!table.clustering_key.empty()) {
        const auto order_of = [&](const clustering_definition& column) {
            return name_of(column) + (column.order == sort_order::descending ? " DESC" : " ASC");
        };
        key += ", " + detail::join(table.clustering_key, name_of);
        with.add("CLUSTERING ORDER BY (" + detail::join(table.clustering_key, order_of) + ')');
    }
    with.add(table.options);
    return fmt::format("{}{} ({}, PRIMARY KEY ({})){}", create_prefix("TABLE", guard),
                       full_identifier(table.name), fmt::join(columns, ", "), key, with.text());
}

std::string alter_table(const qualified_name& table, const table_options& options) {
    return "ALTER TABLE " + full_identifier(table) + required_properties(options);
}

std::string add_columns(const qualified_name& table, const std::vector<column_definition>& columns,
                        const std::vector<column_definition>& static_columns) {
    std::vector<std::string> added;
    declare_each(added, static_columns, " STATIC");
    declare_each(added, columns);
    require_part(!added.empty(), "add_columns needs at least one column");
    return fmt::format("ALTER TABLE {} ADD ({})", full_identifier(table), fmt::join(added, ", "));
}

std::string drop_column(const qualified_name& table, std::string_view column) {
    return "ALTER TABLE " + full_identifier(table) + " DROP " + identifier(column);
}

std::string rename_column(const qualified_name& table, std::string_view from, std::string_view to) {
    return "ALTER TABLE " + full_identifier(table) + rename_clause(from, to);
}

std::string truncate_table(const qualified_name& table) { return "TRUNCATE TABLE " + full_identifier(table); }

std::string drop_table(const qualified_name& table, std::optional<if_exists_t> guard) {
    return drop_prefix("TABLE", guard) + full_identifier(table);
}

std::string create_type(const type_definition& user_type, std::optional<if_not_exists_t> guard) {
    require_part(!user_type.fields.empty(), "a user type needs at least one field");
    return create_prefix("TYPE", guard) + full_identifier(user_type.name) + " (" +
           detail::join(user_type.fields, declare_column<column_definition>) + ')';
}

std::string add_field(const qualified_name& user_type, const column_definition& field) {
    return "ALTER TYPE " + full_identifier(user_type) + " ADD " + declare_column(field);
}

std::string rename_field(const qualified_name& user_type, std::string_view from, std::string_view to) {
    return "ALTER TYPE " + full_identifier(user_type) + rename_clause(from, to);
}

std::string drop_type(const qualified_name& user_type, std::optional<if_exists_t> guard) {
    return drop_prefix("TYPE", guard) + full_identifier(user_type);
}

std::string create_index(const index_definition& index, std::optional<if_not_exists_t> guard) {
    const bool is_custom = !index.custom_class.empty();
    with_clause with;
    with.add("OPTIONS", index.options);
    return fmt::format("{}{}ON {} ({}){}{}", create_prefix(is_custom ? "CUSTOM INDEX" : "INDEX", guard),
                       index.name.empty() ? "" : identifier(index.name) + ' ', full_identifier(index.table),
                       spell_index_target(index),
                       is_custom ? " USING " + quote_string(index.custom_class) : "", with.text());
}

std::string drop_index(const qualified_name& index, std::optional<if_exists_t> guard) {
    return drop_prefix("INDEX", guard) + full_identifier(index);
}

}  // namespace cql
