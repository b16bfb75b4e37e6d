#include "server/engine/engine.hpp"

#include "server/engine/compiler.hpp"
#include "server/language/parser.hpp"
#include "server/rejection.hpp"
#include "server/system/schema_tables.hpp"

namespace cql::server {

compiled_statement compile(database& db, std::string_view text, std::string_view default_keyspace) {
    return compile(db, parse(text), default_keyspace);
}

compiled_statement compile(database& db, const ast::statement& parsed, std::string_view default_keyspace) {
    compilation unit{db, default_keyspace};
    auto made = std::visit([&](const auto& statement) { return make_plan(unit, statement); }, parsed);
    return {std::move(unit.signature), std::move(made)};
}

void check_value_count(const compiled_statement& statement, bound_values values) {
    if (const std::size_t markers = statement.signature.markers.size(); markers != values.size()) {
        reject_invalid("there were {} markers(?) in CQL but {} bound variables", markers, values.size());
    }
}

answer run_batch(database& db, batch_type /*type*/, std::span<const batch_entry> entries,
                 const execution& call) {
    execution each = call;
    for (const batch_entry& entry : entries) {
        each.values = entry.values;
        entry.plan->run(db, each);
    }
    return {};
}

answer run(database& db, const compiled_statement& statement, const execution& call) {
    check_value_count(statement, call.values);
    db.catch_up(call.now);
    answer result = statement.plan->run(db, call);
    if (const auto* change = std::get_if<schema_change>(&result)) {
        publish_schema(db, change->keyspace, change->name);
        db.unannounced.push_back(*change);
    }
    return result;
}

}  // namespace cql::server
