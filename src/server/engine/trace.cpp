#include "server/engine/trace.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cql::server {
namespace {

namespace chrono = std::chrono;

blob encode_micros(chrono::microseconds time) {
    return encode_integer(static_cast<std::int32_t>(time.count()));
}

}  // namespace

trace::trace(database& db, std::size_t coordinator, std::string request, clock now)
    : db_{db},
      coordinator_{coordinator},
      request_{std::move(request)},
      now_{std::move(now)},
      started_at_{now_()},
      id_{db.new_time_uuid(started_at_)} {}

void trace::note_on_replicas(const keyspace& space, const token& position, const std::string& activity) {
    const auto replicas = db_.members.replicas(space, position);
    if (replicas.empty()) note(activity);
    for (const node* replica : replicas) {
        if (!db_.members.at(replica->index).is_up) continue;
        const bool remote = replica->index != coordinator_;
        if (remote) note(fmt::format("Sending a request to /{}", to_string(replica->endpoint.address)));
        note_on(replica->index, activity);
        if (remote) note(fmt::format("Processing response from /{}", to_string(replica->endpoint.address)));
    }
}

void trace::save() {
    const auto address_of = [this](std::size_t node) {
        return detail::to_blob(db_.members.at(node).node.endpoint.address.bytes());
    };
    const std::int64_t start = chrono::floor<chrono::milliseconds>(started_at_.time_since_epoch()).count();
    const auto put_later = [&](chrono::nanoseconds wait, table::named_values values) {
        values.emplace_back("session_id", encode_uuid(id_));
        db_.defer(
            started_at_ + chrono::duration_cast<chrono::system_clock::duration>(wait),
            [sessions = db_.table_named("system_traces", "sessions"), values] { sessions->put(values); });
    };
    put_later(db_.identity.trace_delay / 2, {
                                                {"command", encode_text("QUERY")},
                                                {"coordinator", address_of(coordinator_)},
                                                {"coordinator_port", encode_integer(internode_port)},
                                                {"parameters", encode_text_map(parameters_)},
                                                {"request", encode_text(request_)},
                                                {"started_at", encode_integer(start)},
                                            });
    put_later(db_.identity.trace_delay, {{"duration", encode_micros(elapsed())}});
    const auto events = db_.table_named("system_traces", "events");
    for (const event& each : events_) {
        events->put({
            {"session_id", encode_uuid(id_)},
            {"event_id", encode_uuid(db_.new_time_uuid(started_at_ + each.elapsed))},
            {"activity", encode_text(each.activity)},
            {"source", address_of(each.node)},
            {"source_elapsed", encode_micros(each.elapsed)},
            {"source_port", encode_integer(internode_port)},
            {"thread", encode_text("reference-server")},
        });
    }
}

void trace::note_on(std::size_t node, std::string activity) {
    events_.push_back({std::move(activity), node, elapsed()});
}

chrono::microseconds trace::elapsed() {
    const auto measured = chrono::floor<chrono::microseconds>(now_() - started_at_);
    elapsed_ = std::max(elapsed_ + chrono::microseconds{1}, measured);
    return elapsed_;
}

}  // namespace cql::server
