#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include <cql/detail/executor.hpp>
#include <cql/expected.hpp>

namespace cql::detail {

/// Where a producer and a consumer meet. There is no reference count: one atomic word says who came
/// first, and whoever comes second owns the state.
class future_state_base : public recycled {
public:
    explicit future_state_base(ref<executor> home) noexcept : home_{home.detach()} {}
    future_state_base(const future_state_base&) = delete;
    future_state_base& operator=(const future_state_base&) = delete;
    virtual ~future_state_base();

    [[nodiscard]] bool ready() const noexcept { return next_.load(std::memory_order_acquire) == ready_mark; }

    /// The loop that callbacks run on. A coroutine has none until it awaits something.
    [[nodiscard]] executor* home() const noexcept { return home_.load(std::memory_order_acquire); }
    /// For the producer: sets `home()` unless there is one.
    void adopt_home(executor* loop) noexcept;

    /// For the producer, once the outcome is stored. The state may be gone when it returns.
    void publish() noexcept;

    /// Has `next` run at `publish`. False, and it will not, if that has happened.
    [[nodiscard]] bool attach(task& next) noexcept {
        task* none = nullptr;
        return next_.compare_exchange_strong(none, &next, std::memory_order_acq_rel,
                                             std::memory_order_acquire);
    }
    /// Has `callback` run on the loop once the state is ready, also if it is by now.
    void attach_callback(task& callback) noexcept;

    /// Blocks until the state is ready, or for `limit`. Gives the reason if blocking could never end.
    [[nodiscard]] std::optional<error> wait(std::optional<std::chrono::nanoseconds> limit);

    /// For a consumer that will never look: a failure is then logged.
    void abandon() noexcept;
    /// Logs the exception being handled, which a callback threw.
    void report_callback_exception() const noexcept;

private:
    static task* const ready_mark;
    static task* const abandoned_mark;

    [[nodiscard]] virtual const error* failure() const noexcept = 0;
    void discard() noexcept;
    void report(const std::string& problem) const noexcept;

    /// Null, a mark, or what to run at `publish`.
    std::atomic<task*> next_{nullptr};
    std::atomic<executor*> home_;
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
        const std::unique_ptr<future_state<T>> state{&state_};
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

[[noreturn]] void throw_empty_future();
/// What a future holds when its producer went away without an outcome.
[[nodiscard]] error broken_promise();

}  // namespace cql::detail
