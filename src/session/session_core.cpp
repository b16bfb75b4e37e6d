#include "session/session_core.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "session/settings.hpp"
#include "session/statement_part.hpp"

namespace cql::detail {
namespace {

/// Adds what the user most likely meant.
error explain_unknown_keyspace(const error& cause, std::string_view wanted, const metadata& cluster) {
    constexpr std::size_t max_listed = 20;
    std::vector<std::string> names = cluster.keyspace_names();
    for (const std::string& name : names) {
        if (name != wanted && equals_ignoring_case(name, wanted)) {
            return {errc::unknown_keyspace,
                    fmt::format("{}; letter case matters, and \"{}\" does", cause.what(), name)};
        }
    }
    std::erase_if(names,
                  [](const std::string& name) { return name == "system" || name.starts_with("system_"); });
    const bool lists = !names.empty() && names.size() <= max_listed;
    return {errc::unknown_keyspace,
            fmt::format("{}; connect without a keyspace to create it{}{}", cause.what(),
                        lists ? ", or use one of " : "", lists ? join(names, std::identity{}) : "")};
}

}  // namespace

session_core::session_core(settings values)
    : values_{std::move(values)},
      readiness_{values_.io_threads},
      memory_{values_.request_budget, [this] { shut_down(); }},
      cluster_{std::make_shared<const snapshot>(
          snapshot{.ring = std::make_shared<const ring>(std::span<const ring_member>{})})} {}

future<session> session_core::connect(const config& wanted) {
    const auto core = std::make_shared<session_core>(complete_settings(wanted.values()));
    core->start();
    const auto give_up = [core = core.get()] { core->finish_connecting(was_cancelled()); };
    future<session> connected = core->values_.connect_in_background
                                    ? ready_future<session>(&core->first_loop(), core->first_handle())
                                    : core->connecting_.emplace(&core->first_loop(), give_up).get_future();
    if (!core->first_loop().post([core = core.get()] { core->control_->start(); })) core->connecting_.reset();
    return connected;
}

void session_core::start() {
    std::vector<contact_point> contacts = parse_contact_points(values_.contact_points);
    connection_settings_ = connection_settings_of(values_, contacts);
    const logger log{values_.logger, fmt::format("[{}] ", join(values_.contact_points, std::identity{}))};
    const std::shared_ptr<io::runtime> runtime = std::exchange(values_.runtime, nullptr);
    std::vector<ref<io::reactor>> loops;
    try {
        while (loops.size() < values_.io_threads) {
            workers_.push_back(std::make_unique<worker>(*this, loops.emplace_back(runtime->start_loop(log))));
        }
    } catch (...) {
        for (const ref<io::reactor>& loop : loops) loop->post([loop = loop.get()] { loop->stop(); });
        throw;
    }
    control_settings following{
        .contacts = std::move(contacts),
        .connection = connection_settings_,
        // Its queries are not the application's, whose timeout may be very short, or endless.
        .query_timeout = std::clamp(values_.timeout, values_.connect_timeout,
                                    std::max<io::duration>(values_.connect_timeout, std::chrono::minutes{1})),
        .refresh_interval = values_.refresh_interval,
        .detailed_keyspaces = values_.schema_keyspaces,
        .translate = values_.translate_address,
        .keeps_trying = values_.connect_in_background};
    control_ = std::make_unique<control_connection>(first_loop(), std::move(following),
                                                    static_cast<control_listener&>(*this));
    for (const ref<io::reactor>& loop : loops) {
        loop->on_eviction([this] {
            memory_.close();
            shut_down();
        });
    }
    loops_running_ = loops.size();
    self_ = shared_from_this();
}

worker& session_core::choose_among_workers(std::span<const statement_body> parts) const noexcept {
    if (const executor* const here = executor::current()) {
        for (const auto& each : workers_) {
            if (&each->loop() == here) return *each;
        }
    }
    protocol::shard_layout division = loops_as_shards_.load(std::memory_order_relaxed);
    if (division.count > 1 && !parts.empty() && parts.front().target && !parts.front().bind_error) {
        const prepared_statement& bound = *target_of(parts.front());
        // Only a loop knows a tablet's shard. This way just one has to learn it.
        if (bound.uses_tablets) division.ignored_bits = 0;
        if (const auto position = bound.token_of(partitioner(), parts.front().values.view()))
            return *workers_[division.shard_of(position->prefix())];
    }
    // Two threads that race here only take the same turn.
    const std::size_t turn = next_worker_.load(std::memory_order_relaxed);
    next_worker_.store(turn + 1 < workers_.size() ? turn + 1 : 0, std::memory_order_relaxed);
    return *workers_[turn];
}

metadata session_core::metadata() const {
    std::unique_lock lock{mutex_, std::defer_lock};
    if (!is_forked()) lock.lock();
    return cql::metadata{cluster_};
}

metrics session_core::metrics() const {
    cql::metrics totals{.request_bytes = memory_.held()};
    for (const auto& each : workers_) {
        if (!is_forked()) each->counts().add_to(totals);
    }
    return totals;
}

void session_core::on_each_worker(const std::function<void(worker&)>& action) {
    for (const auto& each : workers_) each->loop().post([&target = *each, action] { action(target); });
}

error session_core::closed_error() const {
    if (!is_forked()) return session_closed();
    return {errc::closed, "this session belongs to the parent process; connect anew after a fork"};
}

void session_core::on_snapshot(std::shared_ptr<const snapshot> cluster, protocol_version version) {
    std::unique_lock lock{mutex_};
    const std::shared_ptr<const snapshot> before = std::exchange(cluster_, cluster);
    lock.unlock();
    const bool is_first = before->ring->nodes().empty();
    if (is_first) {
        partitioner_ = cluster->partitioner;
        connection_settings_.cluster_name = cluster->cluster_name;
        connection_settings_.version = version;
    }
    connection_settings how = connection_settings_;
    for (how.loops = workers_.size(); how.loop < how.loops; ++how.loop) {
        worker& each = *workers_[how.loop];
        each.loop().post([&each, cluster, how] { each.apply(cluster, how); });
    }
    if (before->ring != cluster->ring && (!is_first || values_.connect_in_background))
        announce_membership(*before, *cluster);
}

void session_core::on_start_failed(const error& cause) {
    on_each_worker([cause](worker& each) { each.note_unreachable(cause); });
    finish_connecting(cause);
}

void session_core::announce_membership(const snapshot& before, const snapshot& after) {
    const auto announce = [&](const snapshot& has, const snapshot& lacks, node_change::verb change) {
        std::vector<node> changed;
        std::ranges::set_difference(has.ring->nodes(), lacks.ring->nodes(), std::back_inserter(changed), {},
                                    &node::host_id, &node::host_id);
        for (const node& member : changed) {
            first_loop().log().info("node {} {}", to_string(member.endpoint),
                                    change == node_change::verb::added ? "joined" : "left");
            notify(node_change{change, member});
        }
    };
    announce(before, after, node_change::verb::removed);
    announce(after, before, node_change::verb::added);

    for (const node& member : after.ring->nodes()) {
        const node* const same = find_node(before.ring->nodes(), member.host_id);
        if (!same || same->endpoint == member.endpoint) continue;
        first_loop().log().info("node {} moved to {}", to_string(same->endpoint), to_string(member.endpoint));
        notify(node_change{node_change::verb::moved, member});
    }
}

/// Posted, so that it follows the snapshot to the first loop, and a handler runs inside nothing of ours.
void session_core::notify(const event& news) {
    first_loop().post([this, news] { listeners_.notify(news, first_loop().log()); });
}

void session_core::on_node_status(const worker& witness, const node& member, bool up) {
    if (&witness != workers_.front().get()) return;
    notify(node_change{up ? node_change::verb::up : node_change::verb::down, member});
    if (!up) control_->suspect_nodes();
}

void session_core::on_status_hints(const status_hints& hints) {
    on_each_worker([hints](worker& each) {
        for (const auto& [host_id, up] : hints) each.routes().take_hint(host_id, up);
    });
}

bool session_core::is_connected_to(const uuid& host_id) const {
    const pool* const found = workers_.front()->routes().pool_of(host_id);
    return found && found->is_up();
}

void session_core::on_events_missed() {
    statements_.begin_epoch();
    on_each_worker([](worker& each) { each.routes().forget_hints(); });
}

io::duration session_core::reconnection_delay(std::size_t attempt) {
    return workers_.front()->routes().reconnection_delay(attempt);
}

void session_core::refresh_schema(const schema_change& change, io::reactor& reply_to,
                                  std::function<void()> done) {
    first_loop().post([this, change, &reply_to, done = std::move(done)] {
        control_->refresh_schema(change, [&reply_to, done] { reply_to.post(done); });
    });
}

void session_core::on_worker_started(const expected<void>& outcome) {
    first_loop().post([this, outcome] {
        if (!outcome || ++workers_started_ == workers_.size()) finish_connecting(outcome);
    });
}

/// Dropping the last handle closes the session, but only once its requests have ended.
session session_core::first_handle() {
    const auto last_handle_gone = [core = shared_from_this()](session_core*) {
        if (!core->is_forked()) core->memory_.close();
    };
    return session{std::shared_ptr<session_core>{this, last_handle_gone}};
}

void session_core::finish_connecting(const expected<void>& outcome) {
    if (!connecting_) return;
    promise<session> waiter = *std::exchange(connecting_, std::nullopt);
    if (outcome) return waiter.set(first_handle());
    const error& cause = outcome.error();
    const error explained = cause.code() == errc::unknown_keyspace
                                ? explain_unknown_keyspace(cause, values_.keyspace, metadata())
                                : cause;
    close(io::duration::zero()).then([waiter = std::move(waiter), explained](const expected<void>&) mutable {
        waiter.set(explained);
    });
}

future<void> session_core::close(io::duration grace) {
    promise<void> closer{&first_loop()};
    future<void> closed = closer.get_future();
    if (is_forked()) {
        closer.set({});
        return closed;
    }
    if (const std::lock_guard lock{mutex_}; loops_running_ != 0) {
        closers_.push_back(std::move(closer));
    } else {
        closer.set({});
    }
    memory_.close();
    for (const auto& each : workers_) each->loop().summon();
    if (grace != io::duration::max()) {
        first_loop().post([this, grace] { workers_.front()->later(grace, [this] { shut_down(); }); });
    }
    return closed;
}

void session_core::shut_down() {
    if (shutting_down_.exchange(true)) return;
    for (const auto& each : workers_) {
        each->loop().expect_stop();
        each->loop().post([core = shared_from_this(), &ending = *each] {
            if (&ending.loop() == &core->first_loop()) {
                core->control_->stop();
                core->connecting_.reset();
            }
            ending.stop();
            core->readiness_.refuse(session_closed());
            ending.loop().stop([core] { core->on_loop_stopped(); });
        });
    }
}

void session_core::on_loop_stopped() {
    std::unique_lock lock{mutex_};
    if (--loops_running_ != 0) return;
    std::vector<promise<void>> closers = std::move(closers_);
    self_.reset();
    lock.unlock();
    for (promise<void>& closer : closers) closer.set({});
}

}  // namespace cql::detail
