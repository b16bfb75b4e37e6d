#include "session/worker.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/durations.hpp"
#include "base/error_codes.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

/// Once one node is up, `connect` waits only this much longer for the others.
constexpr io::duration straggler_grace = std::chrono::seconds{1};

/// When room appears, the search for a request that can use it passes over this many that cannot. Those
/// behind them almost always want the same nodes, and a timer looks at them in case they do not.
constexpr std::size_t max_passed_over = 16;
constexpr io::duration shortest_search_pause = std::chrono::milliseconds{5};
/// Keeps that search to a few percent of the loop's time.
constexpr io::duration search_pause_per_request = std::chrono::microseconds{4};

}  // namespace

worker::worker(session_core& core, ref<io::reactor> loop)
    : core_{core},
      loop_{std::move(loop)},
      routes_{*loop_, core.values(), counts_, *this},
      retries_{core.values().retry_budget},
      started_{core.values().connect_in_background} {}

void worker::apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools) {
    if (stopped_) return;
    change_routes([&] { routes_.apply(std::move(cluster), for_new_pools); });
    check_started();
}

void worker::on_policy_unsettled() {
    change_routes([this] { routes_.reconsider_distances(); });
}

void worker::change_routes(const std::function<void()>& change) {
    try {
        change();
    } catch (...) {
        const error cause = error::from_current_exception();
        if (routes_.is_open()) {
            loop_->log().warn("the load-balancing policy threw, and keeps the nodes that it had: {}",
                              cause.redacted());
        } else {
            refusal_ = cause;
            core_.readiness().refuse(cause);
            if (!std::exchange(started_, true)) core_.on_worker_started(cause);
        }
    }
    on_routes_changed();
}

void worker::on_routes_changed() {
    tries_all_ = true;
    on_progress();
    const bool has_node = routes_.any_is_up();
    if (std::exchange(has_node_, has_node) != has_node) core_.readiness().set_has_node(has_node);
}

void worker::check_can_wait() const {
    if (stopped_) throw session_closed();
    if (refusal_) refusal_->raise();
}

error worker::explain_wait(io::duration timeout, bool own_nodes_are_down) const {
    const std::string limit = format_duration(timeout);
    if (has_node_ && !own_nodes_are_down) {
        return {errc::timeout,
                fmt::format(
                    "timed out after {} without being sent, waiting for a node to have room or to prepare it",
                    limit)};
    }
    const std::string problem = fmt::format("no node{} could be reached within {}",
                                            has_node_ ? " that this request may go to" : "", limit);
    if (!routes_.is_open() && unreachable_)
        return {errc::no_node_available, problem + ": " + unreachable_->redacted()};
    return error{errc::no_node_available, problem}.with_attempts(routes_.outages());
}

void worker::on_pool_changed(pool& changed, bool was_up) {
    if (const protocol::shard_layout* const shards = changed.shards()) core_.on_shards_seen(*shards);
    changed.is_up() == was_up ? on_progress() : on_routes_changed();
    if (!started_) {
        if (changed.is_up()) later(straggler_grace, [this] { report_started(); });
        return check_started();
    }
    if (changed.failure()) log_outage({changed.member().endpoint, *changed.failure()});
    if (changed.is_up() == was_up) return;
    if (changed.is_up()) loop_->log().info("node {} is up", to_string(changed.member().endpoint));
    core_.on_node_status(*this, changed.member(), changed.is_up());
}

void worker::log_outage(const node_failure& outage) const {
    loop_->log().warn("node {} is down: {}", to_string(outage.node), outage.error.redacted());
}

void worker::check_started() {
    if (started_) return;
    const auto has_tried = [](const auto& each) { return !each || each->is_settled() || each->failure(); };
    if (std::ranges::all_of(routes_.pools(), has_tried)) report_started();
}

void worker::report_started() {
    if (stopped_ || std::exchange(started_, true)) return;
    const std::vector<node_failure> outages = routes_.outages();
    if (has_node_) {
        // Otherwise they go to the caller, and are not logged too.
        for (const node_failure& each : outages) log_outage(each);
        return core_.on_worker_started({});
    }
    if (outages.empty())
        return core_.on_worker_started(
            error{errc::bad_config, "the load-balancing policy ignores every node"});
    for (const node_failure& each : outages) {
        if (each.error.code() == errc::unknown_keyspace) return core_.on_worker_started(each.error);
    }
    const auto refusal = std::ranges::find_if(outages, is_refusal, &node_failure::error);
    core_.on_worker_started(error{refusal == outages.end() ? errc::connect_failed : errc_of(refusal->error),
                                  "found the cluster, but cannot connect to any node that the "
                                  "load-balancing policy wants"}
                                .with_attempts(outages));
}

void worker::on_progress() {
    if (!waiting_.empty() && !resume_posted_) resume_posted_ = loop_->post(*this);
}

/// Sends what it can of the waiting requests, oldest first.
void worker::run() noexcept {
    resume_posted_ = false;
    const bool try_all = std::exchange(tries_all_, false);
    job_list blocked;
    for (std::size_t passed_over = 0; !waiting_.empty() && (try_all || passed_over < max_passed_over);) {
        auto& next = static_cast<request&>(waiting_.front());
        waiting_.pop_front();
        if (next.try_to_send()) continue;
        blocked.push_back(next);
        ++passed_over;
    }
    if (!waiting_.empty() && !search_timer_.pending()) {
        const auto queued = static_cast<std::int64_t>(counts_.queued.get());
        loop_->schedule(search_timer_, shortest_search_pause + queued * search_pause_per_request);
    }
    waiting_.splice(waiting_.begin(), blocked);
}

void worker::search_whole_queue() {
    if (!routes_.any_has_room()) return;
    tries_all_ = true;
    on_progress();
}

void worker::later(io::duration delay, std::function<void()> action) {
    if (stopped_) return;
    const auto entry = delayed_.emplace(delayed_.end());
    entry->action = std::move(action);
    entry->alarm.emplace([this, entry] {
        const std::function<void()> due = std::move(entry->action);
        delayed_.erase(entry);
        due();
    });
    loop_->schedule(*entry->alarm, delay);
}

void worker::stop() {
    stopped_ = true;
    search_timer_.cancel();
    routes_.close({errc::closed, "the session was closed before the answer came", outcome::unknown});
    while (!waiting_.empty()) waiting_.front().fail(session_closed());
    on_routes_changed();
    for (const delayed& entry : std::exchange(delayed_, {})) entry.action();
}

}  // namespace cql::detail
