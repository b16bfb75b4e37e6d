#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

bool accept_keyspace(cursor& in) { return in.accept("KEYSPACE") || in.accept("SCHEMA"); }
bool accept_table(cursor& in) { return in.accept("TABLE") || in.accept("COLUMNFAMILY"); }

/// For what follows `verb` when it is nothing that this server has.
[[noreturn]] void other_object(const cursor& in, std::string_view verb) {
    in.refuse(
        {"MATERIALIZED VIEW", "FUNCTION", "AGGREGATE", "OR REPLACE", "TRIGGER", "ROLE", "USER", "IDENTITY"},
        verb);
    in.fail_expecting(verb == "ALTER" ? "KEYSPACE, TABLE or TYPE" : "KEYSPACE, TABLE, TYPE or INDEX");
}

std::string constant_text(cursor& in) {
    const cursor start = in;
    ast::term parsed = term(in);
    if (parsed.is != ast::term::kind::constant) start.fail_expecting("a constant");
    return std::move(parsed.constant.text);
}

ast::property_map property_map(cursor& in) {
    ast::property_map entries;
    if (in.accept("}")) return entries;
    do {
        const cursor start = in;
        const std::string name = constant_text(in);
        if (entries.contains(name)) start.fail(fmt::format("Multiple definition for property '{}'", name));
        in.expect(":");
        entries[name] = constant_text(in);
    } while (in.accept(","));
    in.expect("}");
    return entries;
}

void property(cursor& in, ast::properties& options) {
    const cursor start = in;
    const std::string name = in.name("the name of an option");
    if (options.contains(name)) start.fail(fmt::format("Multiple definition for property '{}'", name));
    in.expect("=");
    if (in.accept("{")) {
        options[name] = property_map(in);
    } else {
        options[name] = constant_text(in);
    }
}

ast::properties properties(cursor& in) {
    ast::properties options;
    in.expect("WITH");
    do {
        property(in, options);
    } while (in.accept("AND"));
    return options;
}

ast::declaration field_declaration(cursor& in) {
    return {.name = in.name("a field name"), .type = type_name(in)};
}

ast::declaration column_declaration(cursor& in) {
    ast::declaration parsed{.name = column_name(in), .type = type_name(in), .is_static = in.accept("STATIC")};
    in.refuse({"MASKED"}, "A column that is");
    return parsed;
}

ast::ordering column_order(cursor& in) {
    ast::ordering parsed{.column = column_name(in), .descending = in.accept("DESC")};
    if (!parsed.descending && !in.accept("ASC")) in.fail_expecting("ASC or DESC");
    return parsed;
}

void set_partition_key(ast::create_table& parsed, std::vector<std::string> columns) {
    if (!parsed.partition_key.empty())
        reject_invalid("Multiple PRIMARY KEY specified (exactly one required)");
    parsed.partition_key = std::move(columns);
}

/// A column, or the primary key.
void table_element(cursor& in, ast::create_table& parsed) {
    if (!in.accept("PRIMARY KEY")) {
        parsed.columns.push_back(column_declaration(in));
        if (in.accept("PRIMARY KEY")) set_partition_key(parsed, {parsed.columns.back().name});
        return;
    }
    in.expect("(");
    set_partition_key(parsed, in.at("(") ? in.parenthesised(column_name) : std::vector{column_name(in)});
    if (in.accept(",")) parsed.clustering_key = in.several(column_name);
    in.expect(")");
}

ast::create_table create_table(cursor& in) {
    ast::create_table parsed;
    parsed.if_not_exists = in.accept("IF NOT EXISTS");
    parsed.target = table_name(in);
    in.expect("(");
    do {
        table_element(in, parsed);
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    if (!in.accept("WITH")) return parsed;
    do {
        in.refuse({"COMPACT STORAGE"});
        if (in.accept("CLUSTERING ORDER BY")) {
            std::ranges::move(in.parenthesised(column_order), std::back_inserter(parsed.clustering_order));
        } else {
            property(in, parsed.options);
        }
    } while (in.accept("AND"));
    return parsed;
}

ast::create_type create_type(cursor& in) {
    ast::create_type parsed;
    parsed.if_not_exists = in.accept("IF NOT EXISTS");
    parsed.target = user_type_name(in);
    in.expect("(");
    do {
        parsed.fields.push_back(field_declaration(in));
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    return parsed;
}

ast::create_index create_index(cursor& in, bool is_custom) {
    ast::create_index parsed;
    parsed.if_not_exists = in.accept("IF NOT EXISTS");
    if (!in.at("ON")) parsed.name = in.name("an index name");
    in.expect("ON");
    parsed.target = table_name(in);
    in.expect("(");
    if (in.at(")")) reject_invalid("An index must name a column");
    const bool has_part = in.peek_second().matches("(") &&
                          (in.at("KEYS") || in.at("VALUES") || in.at("ENTRIES") || in.at("FULL"));
    if (has_part) {
        parsed.part = in.take().value();
        in.take();
    }
    parsed.column = column_name(in);
    if (has_part) in.expect(")");
    if (in.at(",")) reject_invalid("An index takes only one column");
    in.expect(")");
    if (in.accept("USING")) {
        if (in.peek().is != lexeme::kind::string) in.fail_expecting("the name of a class, in quotes");
        parsed.implementation = in.take().value();
        const bool is_legacy = detail::equals_ignoring_case(parsed.implementation, "legacy_local_table");
        if (parsed.implementation.empty() || (is_custom && is_legacy))
            reject(errc::config_error, "Unable to find custom indexer class '{}'", parsed.implementation);
    } else if (is_custom) {
        reject(errc::config_error, "A CUSTOM index needs its class, behind USING");
    }
    in.refuse({"WITH OPTIONS"}, "CREATE INDEX ...");
    return parsed;
}

std::pair<std::string, std::string> renaming(cursor& in) {
    std::string from = in.name("the name to change");
    in.expect("TO");
    return {std::move(from), in.name("the new name")};
}

ast::alteration alteration(cursor& in, bool of_table) {
    ast::alteration parsed;
    parsed.if_exists = in.accept("IF EXISTS");
    parsed.target = of_table ? table_name(in) : user_type_name(in);
    if (in.accept("ADD")) {
        parsed.lenient = in.accept("IF NOT EXISTS");
        const auto declaration = of_table ? column_declaration : field_declaration;
        parsed.added = of_table && in.at("(") ? in.parenthesised(declaration) : std::vector{declaration(in)};
    } else if (in.accept("RENAME")) {
        parsed.lenient = in.accept("IF EXISTS");
        parsed.renamed = in.several(renaming, "AND");
    } else if (in.accept("ALTER")) {
        in.accept("IF EXISTS");
        column_name(in);
        in.refuse({"MASKED", "DROP MASKED"}, "ALTER ...");
        in.expect("TYPE");
        reject_invalid("Altering {} types is no longer supported", of_table ? "column" : "field");
    } else if (of_table && in.accept("DROP")) {
        in.refuse({"COMPACT STORAGE"}, "DROP");
        parsed.lenient = in.accept("IF EXISTS");
        parsed.dropped = in.at("(") ? in.parenthesised(column_name) : std::vector{column_name(in)};
        in.refuse({"USING TIMESTAMP"}, "DROP ...");
    } else if (of_table && in.at("WITH")) {
        parsed.options = properties(in);
    } else {
        in.fail_expecting(of_table ? "ADD, DROP, RENAME or WITH" : "ADD or RENAME");
    }
    return parsed;
}

ast::qualified_name index_name(cursor& in) { return qualified_name(in, "an index name"); }

ast::removal removal(cursor& in, ast::qualified_name (*name)(cursor&)) {
    const bool if_exists = in.accept("IF EXISTS");
    return {name(in), if_exists};
}

}  // namespace

ast::statement create(cursor& in) {
    if (accept_keyspace(in)) {
        const bool if_not_exists = in.accept("IF NOT EXISTS");
        return ast::create_keyspace{keyspace_name(in), if_not_exists, properties(in)};
    }
    if (accept_table(in)) return create_table(in);
    if (in.accept("TYPE")) return create_type(in);
    if (in.accept("INDEX")) return create_index(in, false);
    if (in.accept("CUSTOM INDEX")) return create_index(in, true);
    other_object(in, "CREATE");
}

ast::statement alter(cursor& in) {
    if (accept_keyspace(in)) {
        const bool if_exists = in.accept("IF EXISTS");
        return ast::alter_keyspace{keyspace_name(in), if_exists, properties(in)};
    }
    if (accept_table(in)) return ast::alter_table{alteration(in, true)};
    if (in.accept("TYPE")) return ast::alter_type{alteration(in, false)};
    other_object(in, "ALTER");
}

ast::statement drop(cursor& in) {
    if (accept_keyspace(in)) {
        const bool if_exists = in.accept("IF EXISTS");
        return ast::drop_keyspace{keyspace_name(in), if_exists};
    }
    if (accept_table(in)) return ast::drop_table{removal(in, table_name)};
    if (in.accept("TYPE")) return ast::drop_type{removal(in, user_type_name)};
    if (in.accept("INDEX")) return ast::drop_index{removal(in, index_name)};
    other_object(in, "DROP");
}

ast::describe describe(cursor& in) {
    using enum ast::describe::kind;
    in.refuse({"MATERIALIZED VIEW", "FUNCTION", "FUNCTIONS", "AGGREGATE", "AGGREGATES"}, "DESCRIBE");
    ast::describe parsed{.with_system = in.at("FULL SCHEMA"), .alone = in.at("ONLY KEYSPACE")};
    if (parsed.with_system || parsed.alone) in.take();
    static constexpr auto words = std::to_array<std::pair<std::string_view, ast::describe::kind>>({
        {"CLUSTER", cluster},
        {"KEYSPACES", keyspaces},
        {"TABLES", tables},
        {"COLUMNFAMILIES", tables},
        {"TYPES", types},
        {"SCHEMA", schema},
        {"KEYSPACE", keyspace},
        {"TABLE", table},
        {"COLUMNFAMILY", table},
        {"TYPE", type},
        {"INDEX", index},
    });
    for (const auto& [word, is] : words) {
        if (parsed.is == any && in.accept(word)) parsed.is = is;
    }
    if (parsed.is == keyspace && in.at_name()) parsed.target.keyspace = keyspace_name(in);
    if (parsed.is > keyspace) parsed.target = qualified_name(in, "what to describe");
    in.refuse({"WITH INTERNALS"}, "DESCRIBE ...");
    return parsed;
}

}  // namespace cql::server::grammar
