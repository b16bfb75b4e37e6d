#include "control/control_connection.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "base/error_codes.hpp"
#include "base/text.hpp"
#include "protocol/requests.hpp"

namespace cql::detail {
namespace {

/// Distinct changes that are remembered for subscribers between two readings.
constexpr std::size_t max_pending_changes = 4096;

/// Before Cassandra 4.0, and on ScyllaDB, there is no such table.
bool lacks_peers_v2(const error& failure) {
    return failure.code() == errc::invalid_query ||
           (failure.code() == errc::server_error && failure.server()->message.contains("peers_v2"));
}

/// Why no contact point could be used.
error first_connection_error(const std::vector<node_failure>& failures,
                             const std::vector<error>& unresolved) {
    const std::string names = join(unresolved, [](const error& each) { return each.what(); });
    if (failures.empty()) return {errc::unknown_host, names + "; check the contact points"};

    // A node that answered and said no tells more than one that is not there.
    const auto telling =
        std::ranges::find_if(failures, [](const node_failure& each) { return is_refusal(each.error); });
    const bool refused = telling != failures.end();
    const errc code = refused ? errc_of(telling->error) : errc::connect_failed;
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

control_connection::control_connection(io::reactor& loop, control_settings settings,
                                       control_listener& listener)
    : loop_{loop},
      listener_{listener},
      settings_{std::move(settings)},
      candidates_{loop, settings_.contacts},
      schedule_{loop, settings_.refresh_interval, [this] { act_on_events(); },
                [this] {
                    wanted_.nodes = true;
                    refresh();
                }} {
    settings_.connection.keyspace.clear();  // It has to work while the session's keyspace does not exist.
}

void control_connection::start() { start_round(); }

void control_connection::stop() {
    stopped_ = true;
    round_timer_.cancel();
    schedule_.stop();
    if (link_) std::exchange(link_, nullptr)->close({errc::closed, "the session is closed"});
    wanted_ = {};
    reading_.reset();
}

void control_connection::start_round() {
    std::vector<const node*> nodes;
    if (known_.cluster) {
        for (const node& member : known_.cluster->ring->nodes()) nodes.push_back(&member);
    }
    // So that the clients of a node that went down do not all turn to the same one.
    std::ranges::shuffle(nodes, std::mt19937_64{loop_.random_seed()});
    std::ranges::stable_partition(nodes,
                                  [&](const node* each) { return listener_.is_connected_to(each->host_id); });
    std::vector<destination> known(nodes.size());
    std::ranges::transform(nodes, known.begin(), [](const node* each) { return destination::of(*each); });
    failures_.clear();
    candidates_.start_round(known);
    try_next_candidate();
}

void control_connection::try_next_candidate() {
    candidates_.next([this](std::optional<destination> address) {
        if (stopped_) return;
        if (!address) return on_round_failed();
        link_ = make_ref<connection>(loop_, *address, settings_.connection,
                                     static_cast<connection_owner&>(*this));
    });
}

void control_connection::on_round_failed() {
    const error cause = first_connection_error(failures_, candidates_.unresolved());
    if (!known_.cluster) {
        listener_.on_start_failed(cause);
        if (!settings_.keeps_trying) return;
    }
    if (std::exchange(logged_failure_, cause.code()) != cause.code()) {
        loop_.log().warn("{}: {}",
                         known_.cluster ? "cannot follow the cluster's changes" : "waiting for the cluster",
                         cause.redacted());
    }
    loop_.schedule(round_timer_, listener_.reconnection_delay(++failed_rounds_));
}

void control_connection::move_on(const error& cause) {
    const ref<connection> lost = std::exchange(link_, nullptr);
    lost->close(cause);
    loop_.log().debug("control connection to {} ended: {}", to_string(lost->peer()), cause.redacted());
    registered_ = false;
    if (!digesting_) postpone_reading();

    if (std::exchange(established_, false)) {
        failed_rounds_ = 1;
        logged_failure_.clear();
        return loop_.schedule(round_timer_, listener_.reconnection_delay(failed_rounds_));
    }
    failures_.push_back({lost->peer(), cause});
    // Every node would say the same, and each try may count towards a lockout.
    if (!known_.cluster && cause.code() == errc::bad_credentials) return on_round_failed();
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
    link_->call(protocol::opcode::register_events, body.view(), settings_.query_timeout,
                [this, link = link_](const protocol::answer& answer) {
                    if (link != link_) return;
                    if (const auto* const failure = std::get_if<error>(&answer)) return move_on(*failure);
                    registered_ = has_peers_v2_ = wanted_.nodes = true;
                    wanted_.schema.add_everything();
                    if (known_.cluster) listener_.on_events_missed();
                    refresh();
                });
}

void control_connection::on_event(const protocol::pushed_event& event) {
    using kind = protocol::node_notice::kind;
    if (const auto* const change = std::get_if<schema_change>(&event)) {
        if (change->change != schema_change::verb::created) listener_.on_schema_suspect();
        wanted_.add_change(*change);
    } else if (const auto* const notice = std::get_if<protocol::node_notice>(&event)) {
        if (notice->is != kind::topology_changed) note_status(notice->node, notice->is == kind::up);
        // A node that comes up may be new, or have a new address.
        if (notice->is != kind::down) {
            wanted_.nodes = true;
            schedule_.check_soon();
        }
    }
    schedule_.on_event();
}

void control_connection::note_status(const endpoint& advertised, bool up) {
    if (!known_.cluster) return;
    const std::vector<node>& nodes = known_.cluster->ring->nodes();
    // Before Cassandra 4.0 an event has the sender's port, not that of the node that it is about.
    const bool port_tells = std::ranges::contains(nodes, advertised, &node::advertised);
    for (const node& member : nodes) {
        if (port_tells ? member.advertised == advertised : member.advertised.address == advertised.address)
            hints_[member.host_id] = up;
    }
}

void control_connection::act_on_events() {
    if (!hints_.empty()) listener_.on_status_hints(std::exchange(hints_, {}));
    refresh();
}

void control_connection::refresh_schema(const schema_change& change, std::function<void()> done) {
    if (stopped_) return;
    wanted_.schema.add(change);
    wanted_.waiters.push_back(std::move(done));
    refresh();
}

void control_connection::refresh() {
    if (!registered_ || reading_ || !wanted_.any()) return;
    reading_ = std::exchange(wanted_, {});

    std::vector<system_query> queries;
    if (reading_->nodes) queries = membership_queries(has_peers_v2_);
    for (const schema_scope& scope : scopes_being_read()) scope.add_queries(queries);

    read_tables(*link_, std::move(queries), settings_.query_timeout,
                [this, link = link_](expected<std::vector<table_rows>> tables) {
                    if (link == link_) on_tables(std::move(tables));
                });
}

std::vector<schema_scope> control_connection::scopes_being_read() const {
    return reading_->schema.scopes(settings_.detailed_keyspaces, link_->extensions().is_scylla);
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

void control_connection::on_tables(expected<std::vector<table_rows>> tables) {
    if (!tables) {
        if (!lacks_peers_v2(tables.error()) || !reading_->nodes || !std::exchange(has_peers_v2_, false))
            return move_on(tables.error());
        postpone_reading();
        return refresh();
    }
    table_reading rows{*std::move(tables), reading_->nodes, scopes_being_read(), link_->target(),
                       candidates_.contact_addresses()};
    if (!known_.is_slow_to_update(rows))
        return on_view(known_.updated(rows, settings_.translate), ref<connection>{link_});

    digesting_ = true;
    const auto next = std::make_shared<std::optional<expected<cluster_view>>>();
    loop_.offload(
        [this, next, rows = std::move(rows)] { next->emplace(known_.updated(rows, settings_.translate)); },
        [this, next, link = link_] {
            digesting_ = false;
            if (!stopped_) on_view(**next, link);
        });
}

void control_connection::on_view(const expected<cluster_view>& next, const ref<connection>& link) {
    if (!next) {
        postpone_reading();
        return link == link_ ? move_on(next.error()) : refresh();
    }
    log_skipped_peers(*next->nodes);
    known_ = *next;
    if (link == link_) established_ = true;
    settings_.connection.cluster_name = known_.cluster->cluster_name;
    schedule_.start();

    const wanted finished = *std::exchange(reading_, std::nullopt);
    check_schema_version(finished);
    listener_.on_snapshot(known_.cluster, link->version());
    for (const schema_change& change : finished.changes) listener_.on_schema_change(change);
    for (const auto& waiter : finished.waiters) waiter();
    if (!wanted_.waiters.empty() || !established_) return refresh();
    if (wanted_.any()) schedule_.on_event();
}

void control_connection::log_skipped_peers(const membership& found) const {
    if (!known_.nodes) {
        for (const error& unknown : candidates_.unresolved()) loop_.log().warn("{}", unknown.redacted());
    }
    for (const std::string& row : found.skipped) {
        if (!known_.nodes || !std::ranges::contains(known_.nodes->skipped, row))
            loop_.log().warn("ignoring the peer {}", row);
    }
}

/// A version does not tell which changes are behind it, and so whether each has had its event.
void control_connection::check_schema_version(const wanted& finished) {
    if (!finished.nodes) return;
    if (finished.schema.is_everything()) whole_schema_version_ = known_.nodes->schema_version;
    if (whole_schema_version_ == known_.nodes->schema_version) return;
    listener_.on_schema_suspect();
    wanted_.nodes = true;
    wanted_.schema.add_everything();
}

}  // namespace cql::detail
