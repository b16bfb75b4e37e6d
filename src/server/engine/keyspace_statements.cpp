#include <algorithm>

#include "base/text.hpp"
#include "server/engine/schema_plan.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

constexpr std::size_t longest_name = 48;
const std::string default_factor = "replication_factor";

void check_factor(const std::string& factor) {
    if (factor.find('/') != std::string::npos) not_implemented("Transient replication");
    if (!detail::parse_integer<std::uint16_t>(factor)) {
        reject(errc::config_error, "Replication factor must be a number that is not negative; found {}",
               factor);
    }
}

/// Gives each datacenter that is not named the general factor.
void spread_over_datacenters(const database& db, replication_settings& factors) {
    if (factors.empty()) factors[default_factor] = "1";
    const auto general = factors.extract(default_factor);
    if (!general) return;
    for (const member* each : db.members.present()) factors.emplace(each->node.datacenter, general.mapped());
}

replication_settings replication_of(const database& db, const ast::create_keyspace& statement) {
    const auto option = statement.options.find("replication");
    if (option == statement.options.end()) reject_invalid("Missing mandatory option 'replication'");
    const ast::term& map = option->second;
    if (map.is != ast::term::kind::map && map.is != ast::term::kind::set) {
        reject(errc::syntax_error, "Invalid value for property 'replication'. It should be a map.");
    }
    replication_settings settings;
    for (std::size_t i = 0; map.is == ast::term::kind::map && i < map.items.size(); i += 2) {
        settings[map.items[i].text] = map.items[i + 1].text;
    }

    auto class_entry = settings.extract("class");
    if (!class_entry) reject(errc::config_error, "Missing replication strategy class");
    std::string& name = class_entry.mapped();
    if (name.find('.') == std::string::npos) name.insert(0, strategy::package);
    const bool is_simple = name == strategy::simple;
    if (!is_simple && name != strategy::network_topology) {
        reject(errc::config_error, "Unable to find replication strategy class '{}'", name);
    }
    if (is_simple) {
        settings.emplace(default_factor, "1");
    } else {
        spread_over_datacenters(db, settings);
    }
    for (const auto& entry : settings) {
        const auto is_there = [&](const member* each) { return each->node.datacenter == entry.first; };
        if (is_simple ? entry.first != default_factor
                      : std::ranges::none_of(db.members.present(), is_there)) {
            reject(errc::config_error, "Unrecognized strategy option {{{}}} passed to {} for keyspace {}",
                   entry.first, name.substr(strategy::package.size()), statement.name);
        }
        check_factor(entry.second);
    }
    settings.insert(std::move(class_entry));
    return settings;
}

answer create(database& db, const ast::create_keyspace& statement) {
    check_object_name("Keyspace", statement.name, longest_name);
    keyspace added{.name = statement.name};
    for (const auto& [name, setting] : statement.options) {
        if (name == "durable_writes") {
            added.durable_writes = detail::equals_ignoring_case(setting.text, "true");
        } else if (name != "replication") {
            reject(errc::syntax_error, "Unknown property '{}'", name);
        }
    }
    if (db.find_keyspace(statement.name)) {
        if (statement.if_not_exists) return {};
        reject_existing(statement.name, {});
    }
    added.replication = replication_of(db, statement);
    db.keyspaces.emplace(statement.name, std::move(added));
    return schema_change{.change = schema_change::verb::created, .keyspace = statement.name};
}

answer drop(database& db, const ast::drop_keyspace& statement) {
    if (statement.if_exists && !db.find_keyspace(statement.name)) return {};
    db.keyspace_named(statement.name).require_modifiable();
    for (const auto& [name, each] : db.keyspace_named(statement.name).tables) ++each->revision;
    db.keyspaces.erase(statement.name);
    return schema_change{.change = schema_change::verb::dropped, .keyspace = statement.name};
}

}  // namespace

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::use& statement) {
    return make_schema_plan([statement](database& db) -> answer {
        return keyspace_choice{db.keyspace_named(statement.keyspace).name};
    });
}

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::create_keyspace& statement) {
    return make_schema_plan([statement](database& db) { return create(db, statement); });
}

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::drop_keyspace& statement) {
    return make_schema_plan([statement](database& db) { return drop(db, statement); });
}

}  // namespace cql::server
