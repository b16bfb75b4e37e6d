#include "session/worker.hpp"

#include <algorithm>

#include "session/session_core.hpp"

namespace cql::detail {
namespace {

/// Once one node is up, `connect` waits only this much longer for the others.
constexpr io::duration straggler_grace = std::chrono::seconds{1};

/// When room appears, the search for a request that can use it passes over this many that cannot. Those
/// behind them almost always want the same nodes.
constexpr std::size_t max_passed_over = 16;

}  // namespace

worker::worker(session_core& core, ref<io::reactor> loop)
    : core_{core}, loop_{std::move(loop)}, routes_{*loop_, core.values(), *this} {}

void worker::apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools) {
    if (stopped_) return;
    try {
        routes_.apply(std::move(cluster), for_new_pools);
    } catch (...) {
        const error cause = error::from_current_exception();
        if (!std::exchange(started_, true)) return core_.on_worker_started(cause);
        loop_->log().warn("the load-balancing policy threw, and keeps the nodes that it had: {}",
                          cause.redacted());
    }
    routes_changed_ = true;
    on_progress();
    check_started();
}

void worker::on_pool_changed(pool& changed, bool was_up) {
    if (!started_) {
        if (changed.is_up()) later(straggler_grace, [this] { report_started(); });
        return check_started();
    }
    if (changed.failure()) log_outage({changed.member().endpoint, *changed.failure()});
    if (changed.is_up() == was_up) return;
    if (changed.is_up()) loop_->log().info("node {} is up", to_string(changed.member().endpoint));
    routes_changed_ = true;
    on_progress();
    core_.on_node_status(*this, changed.member(), changed.is_up());
}

void worker::log_outage(const node_failure& outage) const {
    loop_->log().warn("node {} is down: {}", to_string(outage.node), outage.error.redacted());
}

void worker::check_started() {
    const auto has_tried = [](const auto& each) { return !each || each->is_up() || each->failure(); };
    if (std::ranges::all_of(routes_.pools(), has_tried)) report_started();
}

void worker::report_started() {
    if (stopped_ || std::exchange(started_, true)) return;
    const std::vector<node_failure> outages = routes_.outages();
    if (std::ranges::any_of(routes_.pools(), [](const auto& each) { return each && each->is_up(); })) {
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
    core_.on_worker_started(error{errc::connect_failed,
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
    const bool try_all = std::exchange(routes_changed_, false);
    job_list blocked;
    for (std::size_t passed_over = 0; !waiting_.empty() && (try_all || passed_over < max_passed_over);) {
        auto& next = static_cast<request&>(waiting_.front());
        waiting_.pop_front();
        if (next.try_to_send()) continue;
        blocked.push_back(next);
        ++passed_over;
    }
    waiting_.splice(waiting_.begin(), blocked);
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
    routes_.close({errc::closed, "the session was closed before the answer came", outcome::unknown});
    while (!waiting_.empty()) waiting_.front().fail(session_closed());
    for (const delayed& entry : std::exchange(delayed_, {})) entry.action();
}

}  // namespace cql::detail
