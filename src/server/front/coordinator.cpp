#include "server/front/coordinator.hpp"

#include <algorithm>

#include "server/engine/engine.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

bool has_stale_metadata(const request& incoming, const prepared_statement& statement) noexcept {
    return incoming.version >= protocol_version::v5 && !statement.compiled.signature.results.empty() &&
           detail::as_text(incoming.result_metadata_id) != detail::as_text(statement.result_metadata_id);
}

/// The values that came with names, in the order of the markers.
std::vector<detail::cell> values_by_name(const request& incoming, std::span<const column> markers) {
    std::vector<detail::cell> ordered;
    for (const column& marker : markers) {
        const auto found = std::ranges::find(incoming.value_names, marker.name);
        if (found == incoming.value_names.end())
            reject_invalid("No value was given for the marker {}", marker.name);
        ordered.push_back(incoming.values[static_cast<std::size_t>(found - incoming.value_names.begin())]);
    }
    return ordered;
}

std::string summary_of(const request& incoming) {
    if (incoming.kind == request_kind::prepare) return "Preparing CQL3 query";
    return incoming.kind == request_kind::query ? "Execute CQL3 query" : "Execute CQL3 prepared query";
}

void note_parsing(trace* traced, std::string_view text) {
    if (!traced) return;
    traced->set_parameter("query", std::string{text});
    traced->note(fmt::format("Parsing {}", text));
    traced->note("Preparing statement");
}

}  // namespace

reply coordinator::serve(const request& incoming, std::string& keyspace) {
    if (shared_.benchmark.canned && incoming.kind == request_kind::execute && !incoming.traced) {
        const prepared_statement& statement = known_statement(incoming.statement_id);
        if (statement.canned && !has_stale_metadata(incoming, statement)) {
            const auto& [with_metadata, without_metadata] = *statement.canned;
            return {.body = (incoming.parameters.skip_metadata ? without_metadata : with_metadata).view()};
        }
    }
    return serve_in_full(incoming, keyspace);
}

const prepared_statement& coordinator::known_statement(bytes_view id) const {
    const prepared_statement* const found = statements_.find(id);
    if (!found)
        reject(errc::unprepared,
               "Prepared query not found: this node has not prepared it, or has forgotten it");
    return *found;
}

reply coordinator::serve_in_full(const request& incoming, std::string& keyspace) {
    body_.truncate(0);
    std::optional<trace> traced;
    if (incoming.traced) {
        traced.emplace(shared_.db, node_, summary_of(incoming), [this] { return shared_.loop.wall_time(); });
        body_.append(traced->id().bytes);
    }
    const exchange current{incoming, keyspace, traced ? &*traced : nullptr};
    switch (incoming.kind) {
        case request_kind::prepare: prepare(current); break;
        case request_kind::execute: execute(current); break;
        default: query(current);
    }
    if (traced) traced->save();
    return {.body = body_.view(), .flags = traced ? protocol::frame_flag::tracing : std::uint8_t{0}};
}

void coordinator::query(const exchange& current) {
    note_parsing(current.trace, current.incoming.text);
    run_and_write(current, compile(shared_.db, current.incoming.text, current.default_keyspace()), nullptr);
}

void coordinator::prepare(const exchange& current) {
    note_parsing(current.trace, current.incoming.text);
    prepared_statement& statement =
        statements_.prepare(shared_.db, current.incoming.text, current.default_keyspace());
    if (shared_.benchmark.canned && !statement.canned)
        statement.canned = can_answer(shared_.db, statement.compiled);
    shared_.monitor.learn(statement.id, statement.text);
    write_prepared(body_, statement.id, statement.result_metadata_id, statement.compiled.signature,
                   current.incoming.version);
}

void coordinator::execute(const exchange& current) {
    const prepared_statement& statement = known_statement(current.incoming.statement_id);
    if (current.trace) current.trace->set_parameter("query", statement.text);
    run_and_write(current, statement.compiled,
                  has_stale_metadata(current.incoming, statement) ? &statement.result_metadata_id : nullptr);
}

void coordinator::run_and_write(const exchange& current, const compiled_statement& statement,
                                const digest* new_metadata_id) {
    const request& incoming = current.incoming;
    const query_parameters& parameters = incoming.parameters;
    if (current.trace) {
        current.trace->set_parameter("consistency_level", std::string{to_string(parameters.consistency)});
        if (parameters.page_size != 0)
            current.trace->set_parameter("page_size", std::to_string(parameters.page_size));
    }
    const bool by_name = !incoming.value_names.empty();
    const auto named =
        by_name ? values_by_name(incoming, statement.signature.markers) : std::vector<detail::cell>{};
    const answer result = run(shared_.db, statement,
                              {.coordinator = node_,
                               .consistency = parameters.consistency,
                               .values = by_name ? named : incoming.values,
                               .timestamp = parameters.timestamp,
                               .page_size = parameters.page_size,
                               .paging_state = parameters.paging_state,
                               .now = shared_.loop.wall_time(),
                               .trace = current.trace});
    write_result(body_, result, {statement.signature.results, parameters.skip_metadata, new_metadata_id});
    if (const auto* chosen = std::get_if<keyspace_choice>(&result)) current.keyspace = chosen->name;
    if (const auto* change = std::get_if<schema_change>(&result)) shared_.announce(*change);
}

}  // namespace cql::server
