#include "server/engine/engine.hpp"

#include "server/engine/compiler.hpp"
#include "server/language/parser.hpp"
#include "server/rejection.hpp"

namespace cql::server {

compiled_statement compile(database& db, std::string_view text, std::string_view default_keyspace) {
    return compile(db, parse(text), default_keyspace);
}

compiled_statement compile(database& db, const ast::statement& parsed, std::string_view default_keyspace) {
    compilation unit{db, default_keyspace};
    auto made = rejecting_bad_values([&] {
        return std::visit([&](const auto& statement) { return make_plan(unit, statement); }, parsed);
    });
    return {std::move(unit.signature), std::move(made)};
}

void check_value_count(const compiled_statement& statement, bound_values values) {
    if (const std::size_t markers = statement.signature.markers.size(); markers != values.size()) {
        reject_invalid("there were {} markers(?) in CQL but {} bound variables", markers, values.size());
    }
}

answer run(database& db, const compiled_statement& statement, const execution& call) {
    check_value_count(statement, call.values);
    db.catch_up(call.now);
    return rejecting_bad_values([&] { return statement.plan->run(db, call); });
}

}  // namespace cql::server
