// DESCRIBE, which cqlsh leaves to the server.
#include "server/engine/schema/create_statements.hpp"
#include "server/engine/schema/schema_plan.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::describe::kind;

bool is_listing(kind is) noexcept { return is == kind::keyspaces || is == kind::tables || is == kind::types; }

/// Collects a row for each object: its keyspace, kind and name, and unless it is a listing, its CQL.
class description {
public:
    description(database& db, const ast::describe& statement) : db_{db}, statement_{statement} {}

    page make() && {
        const auto& [keyspace_name, name] = statement_.target;
        const bool is_of_all =
            keyspace_name.empty() || statement_.is == kind::keyspaces || statement_.is == kind::schema;
        if (statement_.is == kind::cluster) {
            add_row(
                {db_.identity.name,
                 db_.identity.partitioner == partitioner::random ? "RandomPartitioner" : "Murmur3Partitioner",
                 "GossipingPropertyFileSnitch"});
        } else if (statement_.is < kind::keyspace && is_of_all) {
            for (const auto& [each_name, space] : db_.keyspaces) add_overview(space);
        } else if (keyspace_name.empty()) {
            reject_invalid("No keyspace specified and no current keyspace");
        } else if (name.empty()) {
            add_overview(db_.keyspace_named(keyspace_name));
        } else {
            add_named(db_.keyspace_named(keyspace_name), name);
        }
        return std::move(rows_);
    }

private:
    void add_overview(const keyspace& space) {
        const kind is = statement_.is;
        if (is == kind::schema && space.owned_by != keyspace::owner::user && !statement_.with_system) return;
        if (is != kind::tables && is != kind::types)
            add(space, "keyspace", space.name, create_statement(space));
        if (is == kind::keyspaces || statement_.alone) return;
        if (is != kind::tables) {
            for (const user_type* each : types_in_order(space)) add_type(space, *each);
        }
        if (is != kind::types) {
            for (const auto& [name, each] : space.tables) add_table(space, *each);
        }
    }

    void add_named(const keyspace& space, const std::string& name) {
        const auto wants = [&](kind is) {
            return statement_.is == is || (statement_.is == kind::any && is != kind::type);
        };
        if (wants(kind::table) && space.tables.contains(name))
            return add_table(space, *space.tables.at(name));
        if (wants(kind::type) && space.types.contains(name)) return add_type(space, space.types.at(name));
        const table* const indexed = wants(kind::index) ? space.find_indexed(name) : nullptr;
        if (!indexed) reject_invalid("'{}' not found in keyspace '{}'", name, space.name);
        add(space, "index", name, create_statement(*indexed, name));
    }

    void add_type(const keyspace& space, const user_type& described) {
        add(space, "type", described.type.name(), create_statement(described));
    }

    void add_table(const keyspace& space, const table& described) {
        add(space, "table", described.name(),
            create_statement(described, *db_.table_named("system_schema", "tables")));
        if (is_listing(statement_.is)) return;
        for (const auto& [name, index] : described.indexes)
            add(space, "index", name, create_statement(described, name));
    }

    void add(const keyspace& space, std::string_view what, std::string_view name, std::string_view cql) {
        add_row({space.name, what, name});
        if (!is_listing(statement_.is)) rows_.cells.write_long_string(cql);
    }

    void add_row(std::initializer_list<std::string_view> texts) {
        ++rows_.rows;
        for (const std::string_view text : texts) rows_.cells.write_long_string(text);
    }

    database& db_;
    const ast::describe& statement_;
    page rows_;
};

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::describe& statement) {
    using names = std::vector<std::string>;
    names columns = statement.is == kind::cluster ? names{"cluster", "partitioner", "snitch"}
                                                  : names{"keyspace_name", "type", "name"};
    if (statement.is != kind::cluster && !is_listing(statement.is)) columns.emplace_back("create_statement");
    for (std::string& name : columns)
        unit.signature.results.push_back({"system", "describe", std::move(name), type_id::text});
    unit.signature.uses_default_keyspace = true;

    return make_schema_plan(
        [statement, current = std::string{unit.default_keyspace}](database& db, const execution&) -> answer {
            ast::describe settled = statement;
            auto& [keyspace_name, name] = settled.target;
            if (settled.is == kind::any && keyspace_name.empty() && db.find_keyspace(name))
                std::swap(keyspace_name, name);
            if (keyspace_name.empty()) keyspace_name = current;
            return description{db, settled}.make();
        });
}

}  // namespace cql::server
