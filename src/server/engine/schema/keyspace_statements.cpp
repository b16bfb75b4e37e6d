#include <algorithm>

#include "base/text.hpp"
#include "server/engine/schema/schema_plan.hpp"
#include "server/engine/schema/table_options.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

constexpr std::size_t longest_keyspace_name = 48;
const std::string default_factor = "replication_factor";

void check_factor(const std::string& factor) {
    if (factor.contains('/')) not_implemented("Transient replication");
    if (!detail::parse_integer<std::uint16_t>(factor)) {
        reject(errc::config_error, "Replication factor must be a number that is not negative; found {}",
               factor);
    }
}

/// Gives each datacenter that is not named the factor that it had, or else the general one.
void spread_over_datacenters(const database& db, replication_settings& factors,
                             const replication_settings& previous) {
    const auto general = factors.extract(default_factor);
    if (!general) return;
    for (const auto& entry : previous) {
        if (entry.first != "class" && entry.first != default_factor) factors.insert(entry);
    }
    for (const member* each : db.members.present()) factors.emplace(each->node.datacenter, general.mapped());
}

replication_settings replication_of(const database& db, std::string_view keyspace_name,
                                    replication_settings settings,
                                    const replication_settings& previous = {}) {
    auto class_entry = settings.extract("class");
    if (!class_entry) reject(errc::config_error, "Missing replication strategy class");
    std::string& name = class_entry.mapped();
    if (!name.contains('.')) name.insert(0, strategy::package);
    if (name == strategy::local) reject_invalid("LocalStrategy is reserved for internal use");
    const bool is_simple = name == strategy::simple;
    if (!is_simple && name != strategy::network_topology) {
        reject(errc::config_error, "Unable to find replication strategy class '{}'", name);
    }
    if (is_simple || settings.empty())
        settings.emplace(default_factor,
                         previous.contains(default_factor) ? previous.at(default_factor) : "1");
    if (!is_simple) spread_over_datacenters(db, settings, previous);
    for (const auto& entry : settings) {
        const auto is_there = [&](const member* each) { return each->node.datacenter == entry.first; };
        if (is_simple ? entry.first != default_factor
                      : std::ranges::none_of(db.members.present(), is_there)) {
            reject(errc::config_error, "Unrecognized strategy option {{{}}} passed to {} for keyspace {}",
                   entry.first, name.substr(strategy::package.size()), keyspace_name);
        }
        check_factor(entry.second);
    }
    settings.insert(std::move(class_entry));
    return settings;
}

/// What ScyllaDB's option `tablets` makes of the cluster's number for each table.
std::size_t tablets_for(const ast::property_map& given, std::size_t usual) {
    constexpr std::size_t when_not_usual = 16;
    std::size_t count = usual != 0 ? usual : when_not_usual;
    bool enabled = true;
    for (const auto& [name, setting] : given) {
        const auto number = detail::parse_integer<std::size_t>(setting);
        if (name == "enabled") {
            enabled = parse_flag(name, setting);
        } else if (name != "initial" || !number || *number > tablet_list::max_size) {
            reject(errc::config_error, "Unrecognized tablets option '{}', or an invalid value for it", name);
        } else if (*number != 0) {
            count = *number;
        }
    }
    return enabled ? count : 0;
}

/// What follows WITH.
struct keyspace_options {
    keyspace_options(const database& db, const ast::properties& given) {
        for (const auto& [name, setting] : given) {
            const auto* const text = std::get_if<std::string>(&setting);
            if (name == "durable_writes" && text) {
                durable_writes = parse_flag(name, *text);
            } else if (name == "replication" && !text) {
                replication = std::get<ast::property_map>(setting);
            } else if (name == "tablets" && !text && db.identity.is_scylla) {
                tablets_per_table =
                    tablets_for(std::get<ast::property_map>(setting), db.identity.tablets_per_table);
            } else {
                reject(errc::syntax_error, "Unknown property '{}', or an invalid value for it", name);
            }
        }
    }

    std::optional<replication_settings> replication;
    std::optional<bool> durable_writes;
    std::optional<std::size_t> tablets_per_table;
};

answer change(database& db, const ast::create_keyspace& statement) {
    check_object_name(errc::invalid_query, "Keyspace", statement.name, longest_keyspace_name);
    const keyspace_options given{db, statement.options};
    if (!given.replication) reject_invalid("Missing mandatory option 'replication'");
    if (db.find_keyspace(statement.name)) {
        if (statement.if_not_exists) return {};
        reject_existing(statement.name, {});
    }
    db.keyspaces.emplace(
        statement.name,
        keyspace{.name = statement.name,
                 .replication = replication_of(db, statement.name, *given.replication),
                 .durable_writes = given.durable_writes.value_or(true),
                 .tablets_per_table = given.tablets_per_table.value_or(db.identity.tablets_per_table)});
    return publish(db, {.change = schema_change::verb::created, .keyspace = statement.name});
}

answer change(database& db, const ast::alter_keyspace& statement) {
    const keyspace_options given{db, statement.options};
    if (statement.if_exists && !db.find_keyspace(statement.name)) return {};
    keyspace& space = modifiable_keyspace(db, statement.name);
    if (given.tablets_per_table) not_implemented("Altering the tablets of a keyspace");
    const auto before = std::pair{space.replication, space.durable_writes};
    if (given.replication)
        space.replication = replication_of(db, statement.name, *given.replication, space.replication);
    space.durable_writes = given.durable_writes.value_or(space.durable_writes);
    if (before == std::pair{space.replication, space.durable_writes}) return {};
    return publish(db, {.change = schema_change::verb::updated, .keyspace = statement.name});
}

answer change(database& db, const ast::drop_keyspace& statement) {
    if (statement.if_exists && !db.find_keyspace(statement.name)) return {};
    using verb = schema_change::verb;
    const keyspace& space = modifiable_keyspace(db, statement.name);
    for (const auto& [name, each] : space.tables) publish(db, verb::dropped, *each);
    for (const auto& [name, each] : space.types)
        publish(db, {verb::dropped, schema_change::object::type, space.name, name});
    db.keyspaces.erase(statement.name);
    return publish(db, {.change = verb::dropped, .keyspace = statement.name});
}

answer change(database& db, const ast::use& statement) {
    return keyspace_choice{db.keyspace_named(statement.keyspace).name};
}

std::unique_ptr<plan> plan_for(const auto& statement) {
    return make_schema_plan(
        [statement](database& db, const execution& /*call*/) { return change(db, statement); });
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::use& statement) {
    return plan_for(statement);
}

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::create_keyspace& statement) {
    return plan_for(statement);
}

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::alter_keyspace& statement) {
    return plan_for(statement);
}

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::drop_keyspace& statement) {
    return plan_for(statement);
}

}  // namespace cql::server
