#pragma once

#include <concepts>
#include <coroutine>
#include <memory>
#include <utility>

#include <cql/detail/chrono.hpp>
#include <cql/detail/coroutine_frame.hpp>
#include <cql/detail/future_state.hpp>
#include <cql/expected.hpp>

namespace cql {

namespace detail {
template <class T>
class coroutine;
template <class T>
class coroutine_base;
template <class T>
class awaiter;
struct future_access;
}  // namespace detail

/// A `T`, or an error, that is on its way. Take it once: by `get`, `try_get`, `then` or `co_await`. Using
/// the future after that throws `errc::invalid_argument`.
///
/// Dropping a future lets the work run on; if that fails, the failure is logged. A future may outlive its
/// session, and may move between threads but not be used by two at once.
///
/// It is also the return type of a coroutine, which starts at once and continues on the session's loop.
template <class T>
class [[nodiscard]] future {
public:
    using value_type = T;
    using promise_type = detail::coroutine<T>;

    future() = default;
    future(future&& other) noexcept {
        other.note_use();
        state_ = std::move(other.state_);
    }
    future& operator=(future&& other) noexcept {
        note_use();
        other.note_use();
        state_ = std::move(other.state_);
        return *this;
    }
    ~future() { note_use(); }

    /// Whether there is an outcome left to take.
    [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }
    /// Whether taking it would not wait.
    [[nodiscard]] bool ready() const {
        if (state().ready()) return true;
        state_->summon_loop();
        return false;
    }

    /// Blocks for the value, and throws the `cql::error` if there is none.
    /// On a loop, where waiting could never end, throws `errc::would_deadlock` and leaves the future valid.
    T get() {
        if constexpr (std::is_void_v<T>) {
            try_get().value();
        } else {
            return try_get().value();
        }
    }

    /// Like `get`, but returns the error.
    expected<T> try_get() {
        if (!state().ready()) {
            if (const auto refusal = state_->wait(std::nullopt)) return *refusal;
        }
        const std::unique_ptr<detail::future_state<T>, detail::future_state_base::releaser> finished{
            state_.release()};
        return std::move(*finished->outcome);
    }

    /// Blocks for at most `limit`, and returns `ready()`. Refused on a loop, as `get` is.
    [[nodiscard]] bool wait_for(std::chrono::nanoseconds limit) {
        if (!ready() && limit > limit.zero()) {
            if (const auto refusal = state_->wait(limit)) refusal->raise();
        }
        return ready();
    }

    /// Asks for the work to stop, and returns at once. The future still completes, soon: with
    /// `errc::cancelled`, whose `outcome()` says whether a request may have run, or as it would have anyway.
    /// In a coroutine it cancels what is being awaited, and all that is awaited later.
    void cancel() { state().cancel(); }

    /// Calls `function(expected<T>)` on the session's loop, never from inside this call; but where there is
    /// no loop (the session has closed, or its config was refused), here and now. It must not block. What it
    /// throws is logged.
    template <std::invocable<expected<T>> Function>
    void then(Function function) {
        auto* const next = new detail::callback<T, Function>{state(), std::move(function)};
        state_.release()->attach_callback(*next);
    }

    /// The same outcome in a future whose callback or coroutine runs on `executor`, where it may be slow or
    /// block. That is an Asio executor, or a function that takes a `std::function<void()>` and has it called
    /// once.
    template <class Executor>
    future via(Executor executor);

    /// Gives the value or throws the error. The coroutine continues on the session's loop, or where it is
    /// if the future was ready.
    detail::awaiter<T> operator co_await() { return detail::awaiter<T>{std::move(*this)}; }

private:
    friend detail::future_access;
    friend detail::coroutine_base<T>;

    future(detail::future_state<T>* state, detail::coroutine_frame& frame) noexcept
        : state_{state}, unused_from_{&frame} {}

    /// Any use of a coroutine's future shows that the call which made it has returned.
    void note_use() const noexcept {
        if (unused_from_) [[unlikely]]
            std::exchange(unused_from_, nullptr)->on_call_returned();
    }

    struct abandon {
        void operator()(detail::future_state<T>* state) const noexcept { state->abandon(); }
    };

    [[nodiscard]] detail::future_state<T>& state() const {
        if (!state_) [[unlikely]]
            detail::throw_empty_future();
        note_use();
        return *state_;
    }

    std::unique_ptr<detail::future_state<T>, abandon> state_;
    mutable detail::coroutine_frame* unused_from_ = nullptr;
};

namespace detail {

struct future_access {
    /// The consumer's side of `state`.
    template <class T>
    static future<T> adopt(future_state<T>* state) noexcept {
        future<T> adopted;
        adopted.state_.reset(state);
        return adopted;
    }
    template <class T>
    static future_state<T>& state(const future<T>& of) {
        return of.state();
    }
};

/// The producer's side of a future. Take the future first. Dropped without `set`, it fails the future.
template <class T>
class promise {
public:
    explicit promise(ref<executor> home) : state_{new future_state<T>{std::move(home)}} {}
    /// A cancellation before `set` has `on_cancel` called on the loop.
    template <std::invocable Handler>
    promise(ref<executor> home, Handler on_cancel)
        : state_{new interruptible<Handler>{std::move(home), std::move(on_cancel)}} {}

    [[nodiscard]] future<T> get_future() noexcept { return future_access::adopt(state_.get()); }
    /// Only the first call counts.
    void set(expected<T> outcome) noexcept {
        if (!state_) return;
        state_->follow(nullptr);
        state_.release()->complete(std::move(outcome));
    }

    /// These two only before `set`.
    [[nodiscard]] bool cancel_requested() const noexcept { return state_->cancel_requested(); }
    /// Passes a cancellation on to `step`.
    template <class Other>
    void follow(const future<Other>& step) {
        state_->follow(future_access::state(step).share());
    }

private:
    template <class Handler>
    struct interruptible final : future_state<T> {
        interruptible(ref<executor> home, Handler handler)
            : future_state<T>{std::move(home)}, on_interrupt{std::move(handler)} {}
        void interrupt() noexcept override { on_interrupt(); }

        Handler on_interrupt;
    };

    struct fail {
        void operator()(future_state<T>* state) const noexcept { state->complete(broken_promise()); }
    };

    std::unique_ptr<future_state<T>, fail> state_;
};

template <class T>
future<T> ready_future(ref<executor> home, expected<T> outcome) {
    auto state = std::make_unique<future_state<T>>(std::move(home));
    state->outcome.emplace(std::move(outcome));
    state->mark_ready();
    return future_access::adopt(state.release());
}

/// The future of `function(value)`. What that throws fails it.
template <class T, class Function, class Outcome = std::invoke_result_t<Function&, T>>
future<Outcome> transform(future<T> source, Function function) {
    promise<Outcome> done{future_access::state(source).home()};
    future<Outcome> outcome = done.get_future();
    done.follow(source);
    source.then([done = std::move(done), function = std::move(function)](expected<T> value) mutable {
        try {
            done.set(function(*std::move(value)));
        } catch (...) {
            done.set(error::from_current_exception());
        }
    });
    return outcome;
}

template <class T>
struct coroutine_state final : future_state<T> {
    using future_state<T>::future_state;
    coroutine_frame frame;
};

template <class T>
class coroutine_base {
public:
    static void* operator new(std::size_t size) { return allocate_block(size); }
    static void operator delete(void* frame, std::size_t size) noexcept { free_block(frame, size); }

    future<T> get_return_object() noexcept { return {state_, state_->frame}; }
    [[nodiscard]] std::suspend_never initial_suspend() const noexcept { return {}; }
    void unhandled_exception() { state_->outcome.emplace(error::from_current_exception()); }
    void await(future_state_base& next) noexcept {
        state_->adopt_home(next.home());
        if (!next.ready()) state_->follow(next.share());
    }

    /// Gives up the frame first, so that whoever sees the outcome also sees the parameters destroyed.
    auto final_suspend() noexcept {
        struct finisher : std::suspend_always {
            coroutine_state<T>* state;
            void await_suspend(std::coroutine_handle<> frame) const noexcept {
                coroutine_state<T>* const finished = state;
                finished->frame.on_finished(frame);
                finished->follow(nullptr);
                finished->publish();
            }
        };
        return finisher{{}, state_};
    }

protected:
    coroutine_state<T>* state_ = new coroutine_state<T>{executor::current()};
};

template <class T>
class coroutine : public coroutine_base<T> {
public:
    coroutine() noexcept(false) {}  // Not an aggregate, or the coroutine's arguments would initialise it.
    void return_value(T value) { this->state_->outcome.emplace(std::move(value)); }
};

template <std::same_as<void> T>
class coroutine<T> : public coroutine_base<T> {
public:
    coroutine() noexcept(false) {}
    void return_void() { this->state_->outcome.emplace(); }
};

template <class T>
class awaiter final : public task {
public:
    explicit awaiter(future<T> awaited) noexcept : awaited_{std::move(awaited)} {}

    /// A ready future goes through `await_suspend` too, which passes its loop on without suspending.
    [[nodiscard]] bool await_ready() const noexcept { return false; }

    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> frame) {
        future_state<T>& state = future_access::state(awaited_);
        if constexpr (requires { frame.promise().await(state); }) frame.promise().await(state);
        frame_ = frame;
        if (!state.home() || state.home()->is_loop()) return state.attach(*this);
        state.attach_callback(*this);
        return true;
    }

    T await_resume() { return awaited_.get(); }

private:
    void run() noexcept override { frame_.resume(); }

    future<T> awaited_;
    std::coroutine_handle<> frame_;
};

}  // namespace detail

template <class T>
template <class Executor>
future<T> future<T>::via(Executor executor) {
    auto submit = [executor = std::move(executor)](std::function<void()> work) mutable {
        // Asio's, found by its arguments. Unlike `execute`, it never runs the work at once.
        if constexpr (requires { post(executor, std::move(work)); }) {
            post(executor, std::move(work));
        } else {
            executor(std::move(work));
        }
    };
    detail::promise<T> passed_on{detail::make_foreign_executor(std::move(submit), state().home())};
    future moved = passed_on.get_future();
    passed_on.follow(*this);
    then([passed_on = std::move(passed_on)](expected<T> outcome) mutable {
        passed_on.set(std::move(outcome));
    });
    return moved;
}

}  // namespace cql
