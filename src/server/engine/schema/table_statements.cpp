#include <algorithm>
#include <set>

#include "server/engine/schema/schema_plan.hpp"
#include "server/engine/schema/table_definition.hpp"
#include "server/engine/schema/table_options.hpp"
#include "server/engine/terms/typed_term.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using verb = schema_change::verb;

constexpr std::size_t longest_table_name = 222;

answer create(database& db, const ast::create_table& statement, const execution& /*call*/) {
    const auto& [keyspace_name, name] = statement.target;
    check_object_name(errc::config_error, "Table", name, longest_table_name);
    keyspace& space = modifiable_keyspace(db, keyspace_name);
    if (space.tables.contains(name)) {
        if (statement.if_not_exists) return {};
        reject_existing(keyspace_name, name);
    }
    return publish(db, verb::created,
                   *space.tables.emplace(name, define_table(db, space, statement)).first->second);
}

void check_not_indexed(const table& target, std::string_view column) {
    for (const auto& [name, index] : target.indexes) {
        if (index.column == column)
            reject_invalid("Cannot change column {} because it has the index {}", column, name);
    }
}

/// Cassandra may still hold the values of a column of that name.
void check_against_dropped(const table& target, const table_column& added) {
    const auto found = target.dropped_columns().find(added.name);
    if (found == target.dropped_columns().end()) return;
    const table_column& earlier = found->second;
    const bool has_same_layout = earlier.multi_cell == added.multi_cell &&
                                 is_assignable(earlier.type, added.type) &&
                                 earlier.type.width() == added.type.width();
    if (!has_same_layout || earlier.kind != added.kind || target.has_counters()) {
        reject_invalid("Cannot re-add previously dropped column '{}' of type {} as {}", added.name,
                       spell(earlier), spell(added));
    }
}

/// Each of these checks all that it is asked before it does any of it, and says whether there was anything.
bool add_columns(const keyspace& space, table& target, const ast::alteration& statement) {
    std::vector<table_column> added;
    std::set<std::string_view> names;
    for (const ast::declaration& declaration : statement.added) {
        table_column column = define_column(space, declaration);
        if (target.find_column(column.name) || !names.insert(declaration.name).second) {
            if (statement.lenient) continue;
            reject_invalid("Column with name '{}' already exists", column.name);
        }
        check_fits(target, column, target.has_counters());
        check_against_dropped(target, column);
        added.push_back(std::move(column));
        check_column_count(target.columns().size() + added.size());
    }
    for (table_column& column : added) target.add_column(std::move(column));
    return !added.empty();
}

bool drop_columns(table& target, const ast::alteration& statement, std::int64_t timestamp) {
    std::set<std::string_view> dropped;
    for (const std::string& name : statement.dropped) {
        if (statement.lenient && !target.find_column(name)) continue;
        const table_column& column = target.column(name);
        if (column.is_key()) reject_invalid("Cannot drop PRIMARY KEY column {}", name);
        if (column.multi_cell && column.type.id() == type_id::udt) {
            reject_invalid("Cannot drop non-frozen column {} of user type {}", name, spell(column));
        }
        check_not_indexed(target, name);
        dropped.insert(name);
    }
    for (const std::string_view name : dropped) target.drop_column(name, timestamp);
    return !dropped.empty();
}

bool rename_columns(table& target, const ast::alteration& statement) {
    std::map<std::string_view, std::string_view> old_names;  // By the new.
    for (const auto& [from, to] : statement.renamed) {
        if (statement.lenient && !target.find_column(from)) continue;
        if (!target.column(from).is_key()) reject_invalid("Cannot rename non PRIMARY KEY column {}", from);
        check_key_size(to.size());
        const bool is_repeated = std::ranges::any_of(
            old_names, [&source = from](const auto& each) { return each.second == source; });
        if (target.find_column(to) || is_repeated || !old_names.emplace(to, from).second) {
            reject_invalid("Cannot rename column {} to {}; another column of that name already exists", from,
                           to);
        }
        check_not_indexed(target, from);
    }
    for (const auto& [to, from] : old_names) target.rename_column(from, std::string{to});
    return !old_names.empty();
}

bool set_options(table& target, const ast::alteration& statement) {
    option_values changed = table_options(statement.options, target.options, target.has_counters());
    return std::exchange(target.options, changed) != changed;
}

answer alter(database& db, const ast::alter_table& statement, const execution& call) {
    const auto& [keyspace_name, name] = statement.target;
    if (statement.if_exists && !db.find_table(keyspace_name, name)) return {};
    table& target = *db.table_named(keyspace_name, name);
    const keyspace& space = modifiable_keyspace(db, keyspace_name);
    const bool has_changed = add_columns(space, target, statement) ||
                             drop_columns(target, statement, db.new_timestamp(call.write_time())) ||
                             rename_columns(target, statement) || set_options(target, statement);
    return has_changed ? answer{publish(db, verb::updated, target)} : answer{};
}

answer drop(database& db, const ast::drop_table& statement, const execution& /*call*/) {
    const auto& [keyspace_name, name] = statement.target;
    const std::shared_ptr<table> target = db.find_table(keyspace_name, name);
    if (!target) {
        if (statement.if_exists) return {};
        reject_invalid("Table '{}.{}' doesn't exist", keyspace_name, name);
    }
    modifiable_keyspace(db, keyspace_name).tables.erase(name);
    return publish(db, verb::dropped, *target);
}

answer empty(database& db, const ast::truncate& statement, const execution& /*call*/) {
    table& target = *db.table_named(statement.target.keyspace, statement.target.name);
    db.keyspace_named(target.keyspace()).require_modifiable();
    if (!std::ranges::all_of(db.members.present(), &member::is_up)) {
        reject(errc::truncate_error, "Error during truncate: Cannot achieve consistency level ALL");
    }
    target.data().clear();
    return {};
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_table& statement) {
    return make_schema_plan(unit, statement, create);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::alter_table& statement) {
    return make_schema_plan(unit, statement, alter);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_table& statement) {
    return make_schema_plan(unit, statement, drop);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::truncate& statement) {
    return make_schema_plan(unit, statement, empty);
}

}  // namespace cql::server
