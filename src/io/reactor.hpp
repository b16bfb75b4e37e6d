#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <cql/detail/executor.hpp>
#include <cql/expected.hpp>

#include "base/log.hpp"
#include "io/moderator.hpp"
#include "io/stream.hpp"
#include "io/timer.hpp"

namespace cql::io {

/// One event loop: the only door to sockets, clocks and threads. This class has the queues that every loop
/// needs; an implementation adds the network, the clocks, one alarm and one way to be woken.
///
/// A turn runs the tasks that were posted before it began, and then those that asked for its end. Only the
/// loop may call a member, unless that member says otherwise.
class reactor : public detail::executor {
public:
    using accept_handler = std::function<void(std::unique_ptr<stream>)>;
    using resolve_handler = std::function<void(expected<std::vector<inet>>)>;

    bool post(detail::task& work) noexcept final;
    /// The same for a function, which must not throw.
    bool post(std::function<void()> work);
    /// The same for a request that is its session's only one, and that may therefore start inside this call.
    [[nodiscard]] virtual bool post_lone(detail::task& request) noexcept { return post(request); }
    void at_turn_end(detail::task& work) noexcept final;
    void report(const char* kind, std::string_view detail) const noexcept final;
    [[nodiscard]] const detail::logger& log() const noexcept { return log_; }

    /// Fires `entry` at `due` or soon after, but only once the sockets have been read since `due`: an answer
    /// that came in time beats its deadline, however long a callback held up the loop.
    void schedule(deadline& entry, instant due) noexcept;
    void schedule(deadline& entry, duration delay) noexcept { schedule(entry, after(now(), delay)); }

    /// The last `read_clock()`, and free to read. Each turn and alarm begins with one.
    [[nodiscard]] instant recent_time() const noexcept { return recent_time_; }
    instant read_clock() noexcept { return recent_time_ = now(); }

    /// To be told of each request that goes out or ends.
    [[nodiscard]] moderator& traffic() noexcept { return traffic_; }
    /// To be told of the bytes that bring their answers, after `read_clock`.
    void note_read(std::size_t bytes) noexcept {
        traffic_.on_read(bytes, recent_time_);
        if (traffic_.is_crowded()) request_turn();
    }

    /// Runs `work`, which may take long but must not throw, away from the loop, and then `done` on it. The
    /// loop does not end before that.
    void offload(std::function<void()> work, std::function<void()> done);

    /// Refuses further posts, runs the tasks already accepted, then `last`, and ends the loop. Streams and
    /// acceptors must be gone by the time `last` returns. No deadline fires afterwards.
    void stop(std::function<void()> last = {});
    /// Says that `stop` is on its way, so that the program's exit waits for it. Any thread may call it.
    virtual void expect_stop() noexcept {}

    /// Sets what makes the loop's user `stop` it, for when the application destroys the event loop under it.
    /// Only before anything is posted.
    void on_eviction(std::function<void()> leave) { leave_ = std::move(leave); }

    /// Any thread may call these two.
    [[nodiscard]] virtual instant now() const noexcept = 0;
    [[nodiscard]] virtual std::chrono::system_clock::time_point wall_time() const noexcept = 0;
    /// A new seed for a random number generator. Any thread may call it.
    [[nodiscard]] virtual std::uint64_t random_seed() = 0;

    /// Starts to connect; `listener` hears `on_connected` or `on_closed`. With a `source_port` of 0 the
    /// system chooses one.
    [[nodiscard]] virtual std::unique_ptr<stream> connect(const endpoint& peer, std::uint16_t source_port,
                                                          stream_listener& listener) = 0;
    /// Throws `std::system_error` if the address cannot be bound.
    [[nodiscard]] virtual std::unique_ptr<acceptor> listen(const endpoint& local,
                                                           accept_handler on_accept) = 0;
    /// Calls `done` later, unless the loop has stopped, with at least one address or `errc::unknown_host`.
    virtual void resolve(const std::string& host, resolve_handler done) = 0;

protected:
    explicit reactor(detail::logger log) : log_{std::move(log)} {
        log_.limit_rate([this] { return now(); });
    }

    /// These two, and every call to a listener or handler, must be made under an `activation`.
    void run_turn() noexcept;
    void on_alarm();
    /// `post` for another thread, without `summon`.
    [[nodiscard]] bool hand_over(detail::task& work) noexcept;
    /// Whether it has no tasks, and has not stopped.
    [[nodiscard]] bool is_idle() const noexcept {
        return !turn_requested_ && !stopped_ && !handed_over_.load(std::memory_order_relaxed);
    }
    /// Runs a turn that has only `work`, under an `activation`. It must be idle.
    void run_turn_with(detail::task& work) noexcept;
    /// Has the loop stop and runs its last turns, when nothing else will run again.
    void evict() noexcept;

private:
    struct task_list {
        detail::task* first = nullptr;
        detail::task* last = nullptr;

        void push(detail::task& work) noexcept;
        void run_all() noexcept;
    };

    /// Arranges for one call of `run_turn` soon, not from inside this call. Any thread may call it, also
    /// while or after the loop ends.
    virtual void wake() noexcept = 0;
    /// Arranges for `on_alarm` at `due` instead of any earlier arrangement. The sockets must be read between
    /// this call and that one, even if `due` has passed.
    virtual void set_alarm(instant due) noexcept = 0;
    /// Runs `work` on another thread, if it can, and destroys it there; then posts `done`.
    virtual void run_elsewhere(std::function<void()> work, std::function<void()> done) = 0;
    /// May hold the loop up until `end`, if it has a thread to itself.
    virtual void rest_until(instant /*end*/) noexcept {}
    /// The loop has stopped: let go of its thread and descriptors.
    virtual void shut_down() noexcept = 0;

    void request_turn() noexcept;
    void run_tasks() noexcept;
    void end_turn() noexcept;
    void take_handed_over(detail::task* replacement) noexcept;

    detail::logger log_;
    task_list posted_;
    task_list turn_end_;
    bool turn_requested_ = false;
    bool stopping_ = false;
    bool stopped_ = false;
    std::function<void()> last_;
    std::function<void()> leave_;
    instant recent_time_;
    moderator traffic_;
    std::size_t offloaded_ = 0;

    deadline_queue deadlines_;
    std::optional<instant> alarm_;
    std::optional<instant> overdue_at_;  ///< When the last alarm found a deadline due.

    /// Tasks from other threads, newest first.
    std::atomic<detail::task*> handed_over_{nullptr};
};

/// A source of loops: real threads, or a simulator.
class runtime {
public:
    virtual ~runtime() = default;

    /// A loop that runs, and keeps itself alive, until its `stop()`.
    [[nodiscard]] virtual detail::ref<reactor> start_loop(detail::logger log) = 0;
};

}  // namespace cql::io
