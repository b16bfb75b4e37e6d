#pragma once

#include <memory>
#include <string_view>

#include "server/engine/plan.hpp"

namespace cql::server {

/// What the parts of one statement share while it is compiled.
struct compilation {
    database& db;
    std::string_view default_keyspace;  ///< The connection's or the request's; may be empty.
    server::signature signature;        ///< Grows as the parts are compiled.
    std::size_t operands = 0;           ///< So far, with the fields that literals leave out.

    /// The keyspace that `name` means, which need not exist.
    [[nodiscard]] std::string keyspace_of(const ast::qualified_name& name);
    /// A table that the statement reads or writes, which the signature then names.
    [[nodiscard]] std::shared_ptr<table> open(const ast::qualified_name& name);
    /// The table that was opened last.
    [[nodiscard]] const table& opened() const noexcept { return *signature.tables.back().first; }
    /// A marker or result column of that table.
    [[nodiscard]] column describe(std::string name, type of) const;
};

/// One for each kind of statement. They throw the `cql::error` to send.
std::unique_ptr<plan> make_plan(compilation& unit, const ast::select& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::write& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::batch& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::truncate& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::use& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::describe& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_keyspace& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::alter_keyspace& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_keyspace& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_table& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::alter_table& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_table& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_type& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::alter_type& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_type& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::create_index& statement);
std::unique_ptr<plan> make_plan(compilation& unit, const ast::drop_index& statement);

}  // namespace cql::server
