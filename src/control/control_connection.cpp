#include "control/control_connection.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "base/text.hpp"
#include "control/schema_tables.hpp"
#include "protocol/requests.hpp"

namespace cql::detail {
namespace {

/// Events come in bursts. This is counted from the first, so a steady flow cannot put a reading off.
constexpr io::duration event_delay = std::chrono::milliseconds{50};
/// Distinct changes that are remembered for subscribers between two readings.
constexpr std::size_t max_pending_changes = 4096;

/// Before Cassandra 4.0, and on ScyllaDB, there is no such table.
bool lacks_peers_v2(const error& failure) {
    return failure.code() == errc::invalid_query ||
           (failure.code() == errc::server_error &&
            failure.server()->message.find("peers_v2") != std::string::npos);
}

/// Why no contact point could be used.
error first_connection_error(const std::vector<node_failure>& failures,
                             const std::vector<error>& unresolved) {
    const std::string names = join(unresolved, [](const error& each) { return each.what(); });
    if (failures.empty()) return {errc::unknown_host, names + "; check the contact points"};

    // A node that answered and said no tells more than one that is not there.
    const auto telling = std::ranges::find_if(failures, [](const node_failure& each) {
        return each.error.code() == errc::unsupported_protocol || each.error.code() == errc::bad_credentials;
    });
    const bool refused = telling != failures.end();
    const errc code = refused ? static_cast<errc>(telling->error.code().value()) : errc::connect_failed;
    return error{code, fmt::format("cannot connect to any contact point{}{}{}",
                                   refused ? "" : "; check that the cluster is running there",
                                   names.empty() ? "" : "; ", names)}
        .with_attempts(failures);
}

}  // namespace

void control_connection::wanted::add_change(const schema_change& change) {
    schema.add(change);
    // A repeat moves to the end, so that the last word on an object is still the true one.
    std::erase(changes, change);
    if (changes.size() < max_pending_changes) changes.push_back(change);
}

control_connection::control_connection(io::reactor& loop, std::vector<contact_point> contacts,
                                       connection_settings settings, io::duration query_timeout,
                                       std::optional<std::vector<std::string>> detailed_keyspaces,
                                       control_listener& listener)
    : loop_{loop},
      listener_{listener},
      settings_{std::move(settings)},
      query_timeout_{query_timeout},
      detailed_keyspaces_{std::move(detailed_keyspaces)},
      candidates_{loop, std::move(contacts)} {
    settings_.keyspace.clear();  // It has to work while the session's keyspace does not exist.
}

void control_connection::start() { start_round(); }

void control_connection::stop() {
    stopped_ = true;
    round_timer_.cancel();
    refresh_timer_.cancel();
    if (link_) std::exchange(link_, nullptr)->close({errc::closed, "the session is closed"});
    wanted_ = {};
    reading_.reset();
}

void control_connection::start_round() {
    std::vector<endpoint> known;
    known.reserve(membership_.members.size());
    for (const ring_member& member : membership_.members) known.push_back(member.node.endpoint);
    // So that the clients of a node that went down do not all turn to the same one.
    std::ranges::shuffle(known, std::mt19937_64{loop_.random_seed()});
    failures_.clear();
    candidates_.start_round(known);
    try_next_candidate();
}

void control_connection::try_next_candidate() {
    candidates_.next([this](std::optional<endpoint> address) {
        if (stopped_) return;
        if (!address) return on_round_failed();
        link_ = make_ref<connection>(loop_, *address, settings_, static_cast<connection_owner&>(*this));
    });
}

void control_connection::on_round_failed() {
    const error cause = first_connection_error(failures_, candidates_.unresolved());
    if (!current_) return listener_.on_start_failed(cause);
    if (failed_rounds_ == 1) loop_.log().warn("cannot follow the cluster's changes: {}", cause.redacted());
    loop_.schedule(round_timer_, listener_.reconnection_delay(++failed_rounds_));
}

void control_connection::move_on(const error& cause) {
    const ref<connection> lost = std::exchange(link_, nullptr);
    lost->close(cause);
    loop_.log().debug("control connection to {} ended: {}", to_string(lost->peer()), cause.redacted());
    registered_ = false;
    postpone_reading();

    if (std::exchange(established_, false)) {
        failed_rounds_ = 1;
        return loop_.schedule(round_timer_, listener_.reconnection_delay(failed_rounds_));
    }
    failures_.push_back({lost->peer(), cause});
    try_next_candidate();
}

void control_connection::on_closed(connection&, const error& cause) { move_on(cause); }

void control_connection::on_worn_out(connection&) {
    move_on({errc::connection_lost, "the node left requests unanswered"});
}

/// Missed events are never replayed, so it registers first and then reads everything.
void control_connection::on_ready(connection&) {
    byte_buffer body;
    protocol::write_register(body);
    link_->call(protocol::opcode::register_events, body.view(), query_timeout_,
                [this, via = link_](const protocol::answer& answer) {
                    if (via != link_) return;
                    if (const auto* const failure = std::get_if<error>(&answer)) return move_on(*failure);
                    registered_ = has_peers_v2_ = wanted_.nodes = true;
                    wanted_.schema.add_everything();
                    if (current_) listener_.on_events_missed();
                    refresh();
                });
}

void control_connection::on_event(const protocol::pushed_event& event) {
    using kind = protocol::node_notice::kind;
    if (const auto* const change = std::get_if<schema_change>(&event)) {
        if (change->change != schema_change::verb::created) listener_.on_schema_suspect();
        wanted_.add_change(*change);
    } else if (const auto* const notice = std::get_if<protocol::node_notice>(&event)) {
        if (notice->is != kind::topology_changed)
            listener_.on_status_hint(notice->node, notice->is == kind::up);
        // A node that comes up may be new, or have a new address.
        wanted_.nodes = wanted_.nodes || notice->is != kind::down;
    }
    refresh_soon();
}

void control_connection::refresh_schema(const schema_change& change, std::function<void()> done) {
    if (stopped_) return;
    wanted_.schema.add(change);
    wanted_.waiters.push_back(std::move(done));
    refresh();
}

void control_connection::refresh_soon() {
    if (wanted_.any() && !refresh_timer_.pending()) loop_.schedule(refresh_timer_, event_delay);
}

void control_connection::refresh() {
    if (!registered_ || reading_ || !wanted_.any()) return;
    refresh_timer_.cancel();
    reading_ = std::exchange(wanted_, {});

    std::vector<system_query> queries;
    if (reading_->nodes) queries = membership_queries(has_peers_v2_);
    for (const schema_scope& scope : reading_->schema.scopes(detailed_keyspaces_)) scope.add_queries(queries);

    read_tables(*link_, std::move(queries), query_timeout_,
                [this, via = link_](expected<std::vector<table_rows>> tables) {
                    if (via == link_) on_tables(tables);
                });
}

/// Puts the reading in progress back, ahead of what has been asked for since.
void control_connection::postpone_reading() {
    if (!reading_) return;
    wanted later = std::exchange(wanted_, *std::exchange(reading_, std::nullopt));
    wanted_.nodes = true;
    wanted_.schema.add_everything();
    for (const schema_change& change : later.changes) wanted_.add_change(change);
    std::ranges::move(later.waiters, std::back_inserter(wanted_.waiters));
}

void control_connection::on_tables(const expected<std::vector<table_rows>>& tables) {
    if (!tables && lacks_peers_v2(tables.error()) && reading_->nodes && std::exchange(has_peers_v2_, false)) {
        postpone_reading();
        return refresh();
    }
    try {
        current_ = build_snapshot(tables.value());
    } catch (const error& failure) {
        return move_on(failure);
    }
    established_ = true;
    settings_.cluster_name = current_->cluster_name;

    const wanted finished = *std::exchange(reading_, std::nullopt);
    listener_.on_snapshot(current_, link_->version());
    for (const schema_change& change : finished.changes) listener_.on_schema_change(change);
    for (const auto& waiter : finished.waiters) waiter();
    wanted_.waiters.empty() ? refresh_soon() : refresh();
}

std::shared_ptr<const snapshot> control_connection::build_snapshot(std::span<const table_rows> tables) {
    auto next = current_ ? std::make_shared<snapshot>(*current_) : std::make_shared<snapshot>();
    std::optional<membership> found;
    if (reading_->nodes) {
        found = read_membership(tables, link_->peer(), candidates_.contact_addresses());
        tables = tables.subspan(membership_queries(has_peers_v2_).size());
    }
    for (const schema_scope& scope : reading_->schema.scopes(detailed_keyspaces_)) {
        apply_schema(scope, scope.take_rows(tables), next->keyspaces);
    }
    if (found) apply_membership(std::move(*found), *next);
    next->place_replicas(current_.get());
    return next;
}

void control_connection::apply_membership(membership found, snapshot& next) {
    if (!current_) {
        for (const error& unknown : candidates_.unresolved()) loop_.log().warn("{}", unknown.redacted());
    }
    for (const std::string& row : found.skipped) {
        if (std::ranges::count(membership_.skipped, row) == 0) loop_.log().warn("ignoring the peer {}", row);
    }
    next.cluster_name = found.cluster_name;
    next.partitioner = found.partitioner;
    if (found.members != membership_.members) next.ring = std::make_shared<const ring>(found.members);
    membership_ = std::move(found);
}

}  // namespace cql::detail
