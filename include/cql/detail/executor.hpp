#pragma once

#include <optional>
#include <string_view>

#include <cql/detail/chrono.hpp>
#include <cql/detail/recycler.hpp>

namespace cql::detail {

/// A piece of work that can wait in one queue at a time. The queue does not own it.
class task {
public:
    virtual void run() noexcept = 0;

    task* next_task = nullptr;

protected:
    task() = default;
    task(const task&) = default;
    task& operator=(const task&) = default;
    ~task() = default;
};

/// What a blocked thread waits for.
class wakeup {
public:
    [[nodiscard]] virtual bool signalled() = 0;
    /// Sleeps until `signalled()`, or for at most `limit` of real time.
    virtual void sleep(std::optional<std::chrono::nanoseconds> limit) = 0;

protected:
    ~wakeup() = default;
};

/// What a future knows of the loop that completes it.
class executor : public ref_counted {
public:
    /// The loop that the calling code runs on, if any.
    [[nodiscard]] static executor* current() noexcept { return running; }

    /// Runs `work` on the loop, after all that was posted before it. Any thread may call it.
    /// False if the loop has ended, and `work` will not run.
    [[nodiscard]] virtual bool post(task& work) noexcept = 0;

    /// Runs `work` once the loop has dealt with its current batch of input. Only the loop may call it.
    virtual void at_turn_end(task& work) noexcept = 0;

    /// Blocks a thread that is not a loop. A simulated loop runs its simulator instead.
    virtual void wait(wakeup& event, std::optional<std::chrono::nanoseconds> limit) { event.sleep(limit); }

    /// Says that the caller counts on the loop to run by itself, which it may have left to a thread in
    /// `wait`. Any thread may call it.
    virtual void summon() noexcept {}
    /// True on a thread that the loop needs in order to run, also outside the loop's own calls.
    [[nodiscard]] virtual bool needs_this_thread() const noexcept { return false; }
    /// False for the application's executor behind `future::via`, which nothing may bypass.
    [[nodiscard]] bool is_loop() const noexcept { return is_loop_; }

    /// Itself, or the loop behind such an executor, if there is one.
    [[nodiscard]] virtual executor* loop() noexcept { return this; }

    /// True in a forked child, where the loop's thread does not exist.
    [[nodiscard]] virtual bool lost_in_fork() const noexcept { return false; }

    /// Logs a problem that has no caller to go to. Any thread may call it. `kind` is a string literal with
    /// `{}` for the detail.
    virtual void report(const char* kind, std::string_view detail) const noexcept = 0;

protected:
    explicit executor(bool is_loop = true) noexcept : is_loop_{is_loop} {}

    /// Makes a loop `current()` for a scope.
    class activation {
    public:
        explicit activation(executor& loop) noexcept : outer_{std::exchange(running, &loop)} {}
        activation(const activation&) = delete;
        activation& operator=(const activation&) = delete;
        ~activation() { running = outer_; }

    private:
        executor* outer_;
    };

private:
    static constinit thread_local executor* running;
    bool is_loop_;
};

}  // namespace cql::detail
