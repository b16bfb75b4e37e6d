#pragma once

#include <functional>
#include <list>

#include "session/preparation.hpp"
#include "session/request.hpp"
#include "session/retry_budget.hpp"
#include "session/router.hpp"
#include "session/tracing.hpp"

namespace cql::detail {

class session_core;

/// A session's share of one loop: its routes, the requests that wait for room, and its PREPAREs. Only that
/// loop may call a member, except for `core`, `loop` and `counts`.
class worker final : private router_listener, private task {
public:
    worker(session_core& core, ref<io::reactor> loop);

    [[nodiscard]] session_core& core() const noexcept { return core_; }
    [[nodiscard]] io::reactor& loop() const noexcept { return *loop_; }
    [[nodiscard]] router& routes() noexcept { return routes_; }
    [[nodiscard]] loop_metrics& counts() noexcept { return counts_; }
    [[nodiscard]] retry_budget& retries() noexcept { return retries_; }
    [[nodiscard]] preparations& preparing() noexcept { return preparing_; }
    [[nodiscard]] trace_sampler& tracing() noexcept { return tracing_; }
    [[nodiscard]] bool is_stopped() const noexcept { return stopped_; }

    /// The first snapshot opens the pools, and the core then hears `on_worker_started`.
    void apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools);
    /// Why there is no snapshot yet.
    void note_unreachable(const error& cause) { unreachable_ = cause; }
    /// For when `routes()` is not open. Throws unless that is worth waiting for.
    void check_can_wait() const;
    /// For a job that could not be sent within `timeout`. It may know that its own nodes are all down.
    [[nodiscard]] error explain_wait(io::duration timeout, bool own_nodes_are_down = false) const;
    /// Whether requests wait although nodes are up, and no node has room.
    [[nodiscard]] bool is_saturated() const noexcept {
        return !waiting_.empty() && has_node_ && !routes_.any_has_room();
    }
    /// Holds a request until a node can take it.
    void wait_for_room(request& blocked) { waiting_.push_back(blocked); }
    /// Calls `action` after `delay`, or when the worker stops if that comes first; never if it has stopped.
    void later(io::duration delay, std::function<void()> action);
    /// Fails all its jobs and closes all its connections.
    void stop();

private:
    struct delayed {
        std::function<void()> action;
        std::optional<io::timer> alarm;
    };

    void on_pool_changed(pool& changed, bool was_up) override;
    void on_progress() override;
    void on_policy_unsettled() override;
    void change_routes(const std::function<void()>& change);
    void on_routes_changed();
    void run() noexcept override;
    void search_whole_queue();
    void log_outage(const node_failure& outage) const;
    void check_started();
    void report_started();

    session_core& core_;
    ref<io::reactor> loop_;
    loop_metrics counts_;
    router routes_;
    retry_budget retries_;
    preparations preparing_{*this};
    trace_sampler tracing_{*this};
    job_list waiting_;
    io::timer search_timer_{[this] { search_whole_queue(); }};
    std::list<delayed> delayed_;
    std::optional<error> unreachable_;
    std::optional<error> refusal_;  ///< What the policy threw at the first snapshot.
    bool has_node_ = false;
    bool resume_posted_ = false;
    bool tries_all_ = false;  ///< The next `run` passes over any number.
    bool started_;
    bool stopped_ = false;
};

}  // namespace cql::detail
