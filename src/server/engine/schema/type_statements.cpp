#include <algorithm>
#include <set>

#include "server/engine/limits.hpp"
#include "server/engine/schema/schema_plan.hpp"
#include "server/engine/schema/type_names.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using verb = schema_change::verb;

/// A user type while it is being changed.
class draft {
public:
    explicit draft(ast::qualified_name name) : name_{std::move(name)} {}
    draft(ast::qualified_name name, const user_type& from)
        : name_{std::move(name)},
          names_(std::from_range, from.type.field_names()),
          types_(std::from_range, from.type.parameters()),
          unfrozen_{from.unfrozen_fields} {}

    [[nodiscard]] bool has(std::string_view field) const { return std::ranges::contains(names_, field); }

    void add(const keyspace& space, const ast::declaration& field) {
        if (has(field.name)) reject_invalid("Duplicate field name '{}' in type '{}'", field.name, name_.name);
        check_key_size(field.name.size());
        const auto [of, multi_cell] = resolve_type(space, field.type);
        if (of.id() == type_id::counter) reject_invalid("A user type cannot contain counters");
        if (of.id() == type_id::udt && multi_cell)
            reject_invalid("A user type cannot contain non-frozen UDTs");
        if (involves_user_type(of, name_.name)) {
            reject_invalid("Cannot add new field {} to user type {} as it would create a circular reference",
                           field.name, name_.name);
        }
        names_.push_back(field.name);
        types_.push_back(of);
        unfrozen_.push_back(multi_cell);
        if (names_.size() == limits::type_parts)
            reject_invalid("A type may have at most {} parts", limits::type_parts);
    }

    /// All at once, so that two fields can swap their names.
    void rename(const ast::alteration& statement) {
        const std::vector<std::string> before = names_;
        for (const auto& [from, to] : statement.renamed) {
            check_key_size(to.size());
            if (const auto found = std::ranges::find(before, from); found != before.end()) {
                names_[static_cast<std::size_t>(found - before.begin())] = to;
            } else if (!statement.lenient) {
                reject_invalid("Unknown field {} in user type {}", from, name_.name);
            }
        }
        if (std::set(names_.begin(), names_.end()).size() != names_.size())
            reject_invalid("Duplicate field name in type {}", name_.name);
    }

    [[nodiscard]] user_type finish() const {
        user_type made{type::udt(name_.keyspace, name_.name, names_, types_), unfrozen_};
        check_extent(made.type);
        return made;
    }

private:
    ast::qualified_name name_;
    std::vector<std::string> names_;
    std::vector<type> types_;
    std::vector<bool> unfrozen_;
};

schema_change publish_type(database& db, verb what, const ast::qualified_name& of) {
    return publish(db, {what, schema_change::object::type, of.keyspace, of.name});
}

/// Null if it is absent and `if_exists`.
user_type* find_type(database& db, const ast::qualified_name& named, bool if_exists) {
    if (keyspace* const space = db.find_keyspace(named.keyspace);
        space && space->types.contains(named.name)) {
        return &space->types.at(named.name);
    }
    if (!if_exists) reject_invalid("Type {}.{} doesn't exist", named.keyspace, named.name);
    return nullptr;
}

answer create(database& db, const ast::create_type& statement, const execution& /*call*/) {
    const std::string& name = statement.target.name;
    keyspace& space = modifiable_keyspace(db, statement.target.keyspace);
    if (space.types.contains(name)) {
        if (statement.if_not_exists) return {};
        reject_invalid("A user type with name '{}' already exists", name);
    }
    check_key_size(name.size());
    draft made{statement.target};
    for (const ast::declaration& field : statement.fields) made.add(space, field);
    space.types.emplace(name, made.finish());
    return publish_type(db, verb::created, statement.target);
}

/// Throws unless all that has the type can take its new form.
void check_users(const keyspace& space, const type& changed, bool has_grown) {
    for (const auto& [name, other] : space.types) check_extent(with_user_type(other.type, changed));
    for (const auto& [name, user] : space.tables) {
        for (const table_column& column : user->columns()) {
            if (!involves_user_type(column.type, changed.name())) continue;
            check_extent(with_user_type(column.type, changed));
            if (has_grown && column.kind == table_column::role::partition_key) {
                reject_invalid("Cannot add a field to user type {} as it is used in the partition key of {}",
                               changed.name(), name);
            }
        }
    }
}

answer alter(database& db, const ast::alter_type& statement, const execution& /*call*/) {
    const user_type* const current = find_type(db, statement.target, statement.if_exists);
    if (!current) return {};
    keyspace& space = modifiable_keyspace(db, statement.target.keyspace);
    draft made{statement.target, *current};
    for (const ast::declaration& field : statement.added) {
        if (!statement.lenient || !made.has(field.name)) made.add(space, field);
    }
    made.rename(statement);
    const user_type changed = made.finish();
    if (changed.type == current->type) return {};
    check_users(space, changed.type, !statement.added.empty());

    space.types.at(statement.target.name) = changed;
    schema_change news = publish_type(db, verb::updated, statement.target);
    for (auto& [name, other] : space.types) {
        if (name == statement.target.name || !involves_user_type(other.type, statement.target.name)) continue;
        other.type = with_user_type(other.type, changed.type);
        publish_type(db, verb::updated, {space.name, name});
    }
    for (const auto& [name, user] : space.tables) {
        if (user->update(changed.type)) publish(db, verb::updated, *user);
    }
    return news;
}

answer drop(database& db, const ast::drop_type& statement, const execution& /*call*/) {
    if (!find_type(db, statement.target, statement.if_exists)) return {};
    const std::string& dropped = statement.target.name;
    keyspace& space = modifiable_keyspace(db, statement.target.keyspace);
    const auto check_unused = [&](const type& by, std::string_view user) {
        if (involves_user_type(by, dropped))
            reject_invalid("Cannot drop user type '{}' as it is still used by {}", dropped, user);
    };
    for (const auto& [name, other] : space.types) {
        if (name != dropped) check_unused(other.type, name);
    }
    for (const auto& [name, user] : space.tables) {
        for (const table_column& column : user->columns()) check_unused(column.type, name);
    }
    space.types.erase(dropped);
    return publish_type(db, verb::dropped, statement.target);
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_type& statement) {
    return make_schema_plan(unit, statement, create);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::alter_type& statement) {
    return make_schema_plan(unit, statement, alter);
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_type& statement) {
    return make_schema_plan(unit, statement, drop);
}

}  // namespace cql::server
