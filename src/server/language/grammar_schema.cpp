#include "server/language/grammar.hpp"
#include "server/rejection.hpp"

namespace cql::server::grammar {
namespace {

bool accept_keyspace(cursor& in) { return in.accept("KEYSPACE") || in.accept("SCHEMA"); }
bool accept_table(cursor& in) { return in.accept("TABLE") || in.accept("COLUMNFAMILY"); }

/// For what follows `verb` when it is neither a keyspace nor a table.
[[noreturn]] void other_object(const cursor& in, std::string_view verb) {
    in.refuse({"TYPE", "INDEX", "CUSTOM INDEX", "MATERIALIZED VIEW", "FUNCTION", "AGGREGATE", "OR REPLACE",
               "TRIGGER", "ROLE", "USER", "IDENTITY"},
              verb);
    in.fail_expecting("KEYSPACE or TABLE");
}

void property(cursor& in, ast::properties& options) {
    const cursor start = in;
    const std::string name = in.name("the name of an option");
    in.expect("=");
    if (at_marker(in)) in.fail_expecting("a constant or a map");
    if (!options.emplace(name, term(in)).second) {
        start.fail(fmt::format("Multiple definition for property '{}'", name));
    }
}

ast::column_declaration column_declaration(cursor& in) {
    ast::column_declaration parsed{.name = column_name(in), .type = type_name(in)};
    in.refuse({"STATIC", "MASKED"}, "A column that is");
    return parsed;
}

ast::ordering ordering(cursor& in) {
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
    parsed.table = table_name(in);
    in.expect("(");
    do {
        table_element(in, parsed);
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    if (!in.accept("WITH")) return parsed;
    do {
        in.refuse({"COMPACT STORAGE"});
        if (in.accept("CLUSTERING ORDER BY")) {
            parsed.clustering_order = in.parenthesised(ordering);
        } else {
            property(in, parsed.options);
        }
    } while (in.accept("AND"));
    return parsed;
}

ast::create_keyspace create_keyspace(cursor& in) {
    ast::create_keyspace parsed;
    parsed.if_not_exists = in.accept("IF NOT EXISTS");
    parsed.name = keyspace_name(in);
    in.expect("WITH");
    do {
        property(in, parsed.options);
    } while (in.accept("AND"));
    return parsed;
}

}  // namespace

ast::statement create(cursor& in) {
    if (accept_keyspace(in)) return create_keyspace(in);
    if (accept_table(in)) return create_table(in);
    other_object(in, "CREATE");
}

ast::statement alter(cursor& in) {
    if (accept_keyspace(in)) not_implemented("ALTER KEYSPACE");
    if (!accept_table(in)) other_object(in, "ALTER");
    ast::add_columns parsed;
    parsed.if_exists = in.accept("IF EXISTS");
    parsed.table = table_name(in);
    in.refuse({"ALTER", "DROP", "RENAME", "WITH"}, "ALTER TABLE ...");
    in.expect("ADD");
    parsed.if_not_exists = in.accept("IF NOT EXISTS");
    parsed.columns = in.at("(") ? in.parenthesised(column_declaration) : std::vector{column_declaration(in)};
    return parsed;
}

ast::statement drop(cursor& in) {
    const bool is_keyspace = accept_keyspace(in);
    if (!is_keyspace && !accept_table(in)) other_object(in, "DROP");
    const bool if_exists = in.accept("IF EXISTS");
    if (is_keyspace) return ast::drop_keyspace{keyspace_name(in), if_exists};
    return ast::drop_table{table_name(in), if_exists};
}

}  // namespace cql::server::grammar
