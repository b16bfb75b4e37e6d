#include <algorithm>

#include "server/engine/schema_plan.hpp"
#include "server/engine/table_definition.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using verb = schema_change::verb;

constexpr std::size_t longest_name = 222;

schema_change table_change(verb what, const ast::table_name& of) {
    return {.change = what, .target = schema_change::object::table, .keyspace = of.keyspace, .name = of.name};
}

answer change(database& db, const ast::create_table& statement) {
    const auto& [keyspace_name, name] = statement.table;
    check_object_name("Table", name, longest_name);
    keyspace& space = db.keyspace_named(keyspace_name);
    space.require_modifiable();
    if (space.tables.contains(name)) {
        if (statement.if_not_exists) return {};
        reject_existing(keyspace_name, name);
    }
    space.tables.emplace(name, define_table(db, keyspace_name, statement));
    return table_change(verb::created, statement.table);
}

answer change(database& db, const ast::add_columns& statement) {
    const auto& [keyspace_name, name] = statement.table;
    if (statement.if_exists && !db.find_table(keyspace_name, name)) return {};
    const std::shared_ptr<table> target = db.table_named(keyspace_name, name);
    db.keyspace_named(keyspace_name).require_modifiable();

    std::vector<column_definition> added;
    for (const ast::column_declaration& declaration : statement.columns) {
        if (!target->find_column(declaration.name) &&
            std::ranges::find(added, declaration.name, &column_definition::name) == added.end()) {
            added.push_back(define_column(declaration));
        } else if (!statement.if_not_exists) {
            reject_invalid("Column with name '{}' already exists", declaration.name);
        }
    }
    if (added.empty()) return {};
    for (column_definition& column : added) target->add_column(std::move(column));
    ++target->revision;
    return table_change(verb::updated, statement.table);
}

answer change(database& db, const ast::drop_table& statement) {
    const auto& [keyspace_name, name] = statement.table;
    if (!db.find_table(keyspace_name, name)) {
        if (statement.if_exists) return {};
        reject_invalid("Table '{}.{}' doesn't exist", keyspace_name, name);
    }
    keyspace& space = db.keyspace_named(keyspace_name);
    space.require_modifiable();
    ++space.tables.extract(name).mapped()->revision;
    return table_change(verb::dropped, statement.table);
}

/// Settles the keyspace now, and leaves the rest for later.
template <class Statement>
std::unique_ptr<plan> plan_for(compilation& unit, Statement statement) {
    statement.table.keyspace = unit.keyspace_of(statement.table);
    return make_schema_plan(
        [statement = std::move(statement)](database& db) { return change(db, statement); });
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_table& statement) {
    return plan_for(unit, statement);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::add_columns& statement) {
    return plan_for(unit, statement);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_table& statement) {
    return plan_for(unit, statement);
}

}  // namespace cql::server
