#pragma once

#include <functional>
#include <string_view>

#include <cql/error.hpp>

#include "server/engine/compiler.hpp"

/// What the statements about the schema share.
namespace cql::server {

/// A plan that calls `change`. As in Cassandra, such a statement meets the schema when it runs, not when
/// it is prepared.
[[nodiscard]] std::unique_ptr<plan> make_schema_plan(
    std::function<answer(database&, const execution&)> change);

/// The same for a statement with a `target`, whose keyspace is settled now.
template <class Statement>
[[nodiscard]] std::unique_ptr<plan> make_schema_plan(compilation& unit, Statement statement,
                                                     answer (*change)(database&, const Statement&,
                                                                      const execution&)) {
    statement.target.keyspace = unit.keyspace_of(statement.target);
    return make_schema_plan([change, statement = std::move(statement)](database& db, const execution& call) {
        return change(db, statement, call);
    });
}

/// Throws unless the keyspace exists and clients may change it.
[[nodiscard]] keyspace& modifiable_keyspace(database& db, std::string_view name);

/// Puts a change that has been made in the system tables and among the news for clients, and returns it.
schema_change publish(database& db, schema_change change);
/// The same for a table. Unless it is new, the statements that were prepared on it are then stale.
schema_change publish(database& db, schema_change::verb what, table& changed);

/// Throws `code` unless `name` is fit for a keyspace, table or index, which `what` says.
void check_object_name(errc code, std::string_view what, std::string_view name, std::size_t longest);
[[nodiscard]] bool is_name_character(char each) noexcept;

/// `table` is empty for a keyspace.
[[noreturn]] void reject_existing(std::string keyspace, std::string table);

}  // namespace cql::server
