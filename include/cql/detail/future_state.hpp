#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include <cql/detail/chrono.hpp>
#include <cql/detail/executor.hpp>
#include <cql/expected.hpp>

namespace cql::detail {

/// Where a producer and a consumer meet. One atomic word says who came first, and whoever comes second owns
/// the state. Only cancellation needs further owners, so the usual request never touches their count.
class future_state_base : public recycled {
public:
    struct releaser {
        void operator()(future_state_base* state) const noexcept { state->release(); }
    };
    /// Keeps a state in memory, to `cancel` it. Any thread may use it.
    using pin = std::unique_ptr<future_state_base, releaser>;

    explicit future_state_base(ref<executor> home) noexcept : home_{home.detach()} {}
    future_state_base(const future_state_base&) = delete;
    future_state_base& operator=(const future_state_base&) = delete;
    virtual ~future_state_base();

    [[nodiscard]] bool ready() const noexcept { return next_.load(std::memory_order_acquire) == ready_mark; }

    /// The loop that callbacks run on. A coroutine has none until it awaits something.
    [[nodiscard]] executor* home() const noexcept { return home_.load(std::memory_order_acquire); }
    /// For the producer: takes the loop of another's home, unless it has a `home()`.
    void adopt_home(executor* other) noexcept;

    /// For the producer, once the outcome is stored. The state may be gone when it returns.
    void publish() noexcept;

    /// The same while the state has no consumer yet.
    void mark_ready() noexcept { next_.store(ready_mark, std::memory_order_relaxed); }

    /// For a consumer that counts on the loop to go on without its blocking.
    void summon_loop() const noexcept {
        if (executor* const loop = home(); loop && loop != executor::current()) loop->summon();
    }
    /// Has `next` run at `publish`. False, and it will not, if that has happened.
    [[nodiscard]] bool attach(task& next) noexcept {
        summon_loop();
        return set_next(next);
    }
    /// Has `callback` run on the loop once the state is ready, also if it is by now.
    void attach_callback(task& callback) noexcept;

    /// Blocks until the state is ready, or for `limit`. Gives the reason if blocking could never end.
    [[nodiscard]] std::optional<error> wait(std::optional<std::chrono::nanoseconds> limit);

    /// For the consumer, or the holder of a pin.
    [[nodiscard]] pin share() noexcept {
        if (extra_owners_.load(std::memory_order_acquire) == 0) {
            extra_owners_.store(1, std::memory_order_relaxed);
        } else {
            extra_owners_.fetch_add(1, std::memory_order_relaxed);
        }
        return pin{this};
    }
    /// For the same two. Nothing completes inside the call.
    void cancel() noexcept;
    [[nodiscard]] bool cancel_requested() const noexcept { return cancelled_.load(); }
    /// For the producer: passes a cancellation, past or future, on to what it now waits for, or to nothing.
    void follow(pin awaited) noexcept;

    /// For a consumer that will never look: a failure is then logged.
    void abandon() noexcept;
    /// Logs the exception being handled, which a callback threw.
    void report_callback_exception() const noexcept;

protected:
    /// Runs once, on the thread that cancels.
    virtual void on_cancel() noexcept;
    /// Then runs on `home()`, unless the state is ready by that time.
    virtual void interrupt() noexcept {}

private:
    class interruption;

    static task* const ready_mark;
    static task* const abandoned_mark;

    [[nodiscard]] virtual const error* failure() const noexcept = 0;
    /// How that is logged if nobody reads it.
    [[nodiscard]] virtual const char* unread_line() const noexcept { return "nobody read this failure: {}"; }
    [[nodiscard]] bool set_next(task& next) noexcept {
        task* none = nullptr;
        return next_.compare_exchange_strong(none, &next, std::memory_order_acq_rel,
                                             std::memory_order_acquire);
    }
    void release() noexcept {
        if (extra_owners_.load(std::memory_order_acquire) == 0 ||
            extra_owners_.fetch_sub(1, std::memory_order_acq_rel) == 0) {
            destroy();
        }
    }
    void destroy() noexcept;
    void cancel_followed() noexcept;
    void discard() noexcept;
    void report(const char* kind, std::string_view detail) const noexcept;

    /// Null, a mark, or what to run at `publish`.
    std::atomic<task*> next_{nullptr};
    std::atomic<executor*> home_;
    std::atomic<future_state_base*> followed_{nullptr};  ///< Pinned.
    std::atomic<std::uint32_t> extra_owners_{0};
    std::atomic<bool> cancelled_{false};
};

template <class T>
class future_state : public future_state_base {
public:
    using future_state_base::future_state_base;

    void complete(expected<T> result) noexcept {
        outcome.emplace(std::move(result));
        publish();
    }

    std::optional<expected<T>> outcome;

private:
    [[nodiscard]] const error* failure() const noexcept override {
        return outcome->has_value() ? nullptr : &outcome->error();
    }
};

/// Hands a finished state's outcome to a function, and frees both.
template <class T, class Function>
class callback final : public task, public recycled {
public:
    callback(future_state<T>& state, Function function) : state_{state}, function_{std::move(function)} {}

    void run() noexcept override {
        const std::unique_ptr<future_state<T>, future_state_base::releaser> state{&state_};
        const std::unique_ptr<callback> self{this};
        try {
            function_(std::move(*state->outcome));
        } catch (...) {
            state->report_callback_exception();
        }
    }

private:
    future_state<T>& state_;
    Function function_;
};

using submitter = std::function<void(std::function<void()>)>;
/// The home of a future that `via` made, from one whose home was `loop`.
[[nodiscard]] ref<executor> make_foreign_executor(submitter submit, ref<executor> loop);

[[noreturn]] void throw_empty_future();
/// What a future holds when its producer went away without an outcome.
[[nodiscard]] error broken_promise();
[[nodiscard]] error was_cancelled();

}  // namespace cql::detail
