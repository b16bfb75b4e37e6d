#include "server/front/coordinator.hpp"

#include <deque>
#include <map>
#include <utility>

#include "server/engine/engine.hpp"
#include "server/front/page_ticket.hpp"
#include "server/front/scylla.hpp"
#include "server/rejection.hpp"
#include "types/statement_traits.hpp"

namespace cql::server {
namespace {

bool has_stale_metadata(const request& incoming, const prepared_statement& statement) noexcept {
    return incoming.has_metadata_ids() && !statement.compiled.signature.results.empty() &&
           detail::as_text(incoming.result_metadata_id) != detail::as_text(statement.result_metadata_id);
}

/// The values that came with names, in the order of the markers.
std::vector<detail::cell> values_by_name(const request& incoming, std::span<const column> markers) {
    std::map<std::string_view, detail::cell> given;
    for (std::size_t i = 0; i < incoming.value_names.size(); ++i)
        given.emplace(incoming.value_names[i], incoming.values[i]);
    std::vector<detail::cell> ordered;
    for (const column& marker : markers) {
        const auto found = given.find(marker.name);
        if (found == given.end()) reject_invalid("No value was given for the marker {}", marker.name);
        ordered.push_back(found->second);
    }
    return ordered;
}

std::string summary_of(const request& incoming) {
    if (incoming.kind == request_kind::prepare) return "Preparing CQL3 query";
    if (incoming.kind == request_kind::batch) return "Execute batch of CQL3 queries";
    return incoming.kind == request_kind::query ? "Execute CQL3 query" : "Execute CQL3 prepared query";
}

void note_parsing(trace* traced, std::string_view text) {
    if (!traced) return;
    traced->set_parameter("query", std::string{text});
    traced->note(fmt::format("Parsing {}", text));
    traced->note("Preparing statement");
}

}  // namespace

reply coordinator::serve(const request& incoming, std::string& keyspace, rows wanted) {
    payload_.clear();
    if (incoming.extensions.shards && incoming.kind == request_kind::execute) count_route(incoming);
    if (shared_.benchmark.canned && !incoming.traced) {
        if (const std::optional<reply> canned = serve_canned(incoming)) return *canned;
    }
    body_.truncate(0);
    warnings_.clear();
    std::optional<trace> traced;
    if (incoming.traced) {
        traced.emplace(shared_.db, node_, summary_of(incoming), [this] { return shared_.loop.wall_time(); });
    }
    const exchange current{incoming, keyspace, wanted, traced ? &*traced : nullptr};
    switch (incoming.kind) {
        case request_kind::prepare: prepare(current); break;
        case request_kind::execute: execute(current); break;
        case request_kind::batch: batch(current); break;
        default: query(current);
    }
    if (traced) traced->save();
    return {.body = body_.view(),
            .trace_id = traced ? std::optional{traced->id()} : std::nullopt,
            .warnings = warnings_,
            .custom_payload = &payload_};
}

void coordinator::count_route(const request& incoming) {
    const signature& described = known_statement(incoming.statement_id).compiled.signature;
    const std::vector<detail::cell> named = incoming.value_names.empty()
                                                ? std::vector<detail::cell>{}
                                                : values_by_name(incoming, described.markers);
    const auto found = check_route(shared_.db, described, named.empty() ? incoming.values : named, node_,
                                   incoming.extensions);
    if (!found) return;
    ++shared_.routing.routed;
    if (found->is_right) return;
    ++shared_.routing.misrouted;
    if (found->tablet && incoming.extensions.tablets)
        payload_[protocol::tablet_payload_key] = found->tablet->encode();
}

bytes_view coordinator::first_unknown(const request& batch) const noexcept {
    bytes_view first;
    for (const batch_child& child : batch.children) {
        if (child.text) continue;
        if (!statements_.find(child.statement_id)) return child.statement_id;
        if (first.empty()) first = child.statement_id;
    }
    return first;
}

const prepared_statement& coordinator::known_statement(bytes_view id) const {
    const prepared_statement* const found = statements_.find(id);
    if (!found)
        reject(errc::unprepared,
               "Prepared query not found: this node has not prepared it, or has forgotten it");
    return *found;
}

std::optional<reply> coordinator::serve_canned(const request& incoming) const {
    static const blob void_result = encode_integer(std::to_underlying(protocol::result_kind::none));
    if (incoming.kind == request_kind::batch) return reply{.body = void_result};
    if (incoming.kind != request_kind::execute) return std::nullopt;
    const prepared_statement& statement = known_statement(incoming.statement_id);
    if (!statement.canned || has_stale_metadata(incoming, statement)) return std::nullopt;
    return reply{.body = statement.canned->body(incoming.version, incoming.parameters.skip_metadata),
                 .custom_payload = &payload_};
}

execution coordinator::circumstances(const exchange& current) {
    const query_parameters& parameters = current.incoming.parameters;
    const consistency serial = parameters.serial_consistency.value_or(consistency::serial);
    if (current.trace) {
        current.trace->set_parameter("consistency_level", std::string{to_string(parameters.consistency)});
        current.trace->set_parameter("serial_consistency_level", std::string{to_string(serial)});
        if (parameters.page_size != 0)
            current.trace->set_parameter("page_size", std::to_string(parameters.page_size));
    }
    return {.coordinator = node_,
            .consistency = parameters.consistency,
            .serial_consistency = serial,
            .values = current.incoming.values,
            .timestamp = parameters.timestamp,
            .page_size = parameters.page_size,
            .now = shared_.loop.wall_time(),
            .now_in_seconds = parameters.now_in_seconds,
            .trace = current.trace,
            .warnings = &warnings_};
}

void coordinator::query(const exchange& current) {
    note_parsing(current.trace, current.incoming.text);
    run_and_write(current, compile(shared_.db, current.incoming.text, current.default_keyspace()), nullptr);
}

void coordinator::prepare(const exchange& current) {
    note_parsing(current.trace, current.incoming.text);
    prepared_statement& statement =
        statements_.prepare(shared_.db, current.incoming.text, current.default_keyspace());
    if (shared_.benchmark.canned)
        statement.canned = can_answers(shared_.db, statement.text, statement.compiled.signature);
    shared_.monitor.learn(statement.id, statement.text);
    write_prepared(body_, statement.id, statement.result_metadata_id, statement.compiled.signature,
                   detail::classify(statement.text).conditional, current.incoming);
}

void coordinator::execute(const exchange& current) {
    const prepared_statement& statement = known_statement(current.incoming.statement_id);
    if (current.trace) current.trace->set_parameter("query", statement.text);
    run_and_write(current, statement.compiled,
                  has_stale_metadata(current.incoming, statement) ? &statement.result_metadata_id : nullptr);
}

void coordinator::batch(const exchange& current) {
    const request& incoming = current.incoming;
    std::deque<compiled_statement> from_text;
    std::vector<batch_entry> entries;
    bound_values rest = incoming.values;
    for (const batch_child& child : incoming.children) {
        const compiled_statement& statement =
            child.text ? from_text.emplace_back(compile(shared_.db, *child.text, current.default_keyspace()))
                       : known_statement(child.statement_id).compiled;
        entries.push_back({statement.plan.get(), rest.first(child.value_count)});
        check_value_count(statement, entries.back().values);
        rest = rest.subspan(child.value_count);
    }
    write_result(body_, run_batch(shared_.db, incoming.batch_type, entries, circumstances(current)),
                 {.version = incoming.version});
}

void coordinator::run_and_write(const exchange& current, const compiled_statement& statement,
                                const digest* new_metadata_id) {
    const request& incoming = current.incoming;
    const signature& described = statement.signature;
    const std::optional<page_ticket> ticket = page_ticket::decode(incoming.parameters.paging_state);
    if (!ticket) reject(errc::protocol_error, "Invalid value for the paging state");

    execution call = circumstances(current);
    call.paging_state = ticket->resume;
    std::vector<detail::cell> named;
    if (!incoming.value_names.empty()) call.values = named = values_by_name(incoming, described.markers);

    answer result = run(shared_.db, statement, call);
    if (auto* const found = std::get_if<page>(&result)) {
        if (current.wanted == rows::none && !described.results.empty()) {
            *found = {.paging_state = page_ticket{ticket->number + 1, ticket->resume}.encode()};
        } else if (found->paging_state) {
            found->paging_state = page_ticket{ticket->number + 1, *found->paging_state}.encode();
        }
    }
    write_result(body_, result,
                 {described.results, incoming.version, incoming.parameters.skip_metadata, new_metadata_id});
    if (const auto* chosen = std::get_if<keyspace_choice>(&result)) current.keyspace = chosen->name;
    // Last, because it may evict `statement`.
    for (const schema_change& change : std::exchange(shared_.db.unannounced, {})) shared_.announce(change);
}

}  // namespace cql::server
