#include "server/engine/engine.hpp"

#include "server/engine/compiler.hpp"
#include "server/language/parser.hpp"
#include "server/rejection.hpp"
#include "server/system/schema_tables.hpp"

namespace cql::server {

compiled_statement compile(database& db, std::string_view text, std::string_view default_keyspace) {
    compilation unit{db, default_keyspace};
    auto made = std::visit([&](const auto& statement) { return make_plan(unit, statement); }, parse(text));
    return {std::move(unit.signature), std::move(made)};
}

answer run(database& db, const compiled_statement& statement, const execution& call) {
    if (const std::size_t markers = statement.signature.markers.size(); markers != call.values.size()) {
        reject_invalid("there were {} markers(?) in CQL but {} bound variables", markers, call.values.size());
    }
    answer result = statement.plan->run(db, call);
    if (const auto* change = std::get_if<schema_change>(&result))
        publish_schema(db, change->keyspace, change->name);
    return result;
}

}  // namespace cql::server
