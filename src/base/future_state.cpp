#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <tuple>

#include <cql/detail/future_state.hpp>

#include "base/log.hpp"

namespace cql::detail {
namespace {

struct mark final : task {
    void run() noexcept override {}
};
constinit mark ready_object;
constinit mark abandoned_object;

/// A blocked thread. It and the producer each hold a reference, so either may finish first.
class sleeper final : public ref_counted, public task, public wakeup {
public:
    explicit sleeper(executor* home) noexcept : home_{home} {}

    bool signalled() override {
        const std::lock_guard lock{mutex_};
        return signalled_;
    }

    void sleep(std::optional<std::chrono::nanoseconds> limit) override {
        // A longer limit could overflow the clock.
        constexpr std::chrono::nanoseconds longest = std::chrono::years{100};
        std::unique_lock lock{mutex_};
        const auto done = [this] { return signalled_; };
        if (limit) {
            changed_.wait_for(lock, std::min(*limit, longest), done);
        } else {
            changed_.wait(lock, done);
        }
    }

    /// Wakes the thread at the end of the turn, when it will find a batch of futures ready instead of one.
    void run() noexcept override {
        if (executor* const loop = executor::current(); loop && !std::exchange(deferred_, true)) {
            return loop->at_turn_end(*this);
        }
        const ref<sleeper> producers_share{this, false};
        {
            const std::lock_guard lock{mutex_};
            signalled_ = true;
        }
        changed_.notify_one();
        // The thread may be running its own loop, and would not notice.
        if (home_ && home_ != executor::current()) home_->summon();
    }

private:
    const ref<executor> home_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool signalled_ = false;
    bool deferred_ = false;
};

}  // namespace

constinit thread_local executor* executor::running = nullptr;
constinit task* const future_state_base::ready_mark = &ready_object;
constinit task* const future_state_base::abandoned_mark = &abandoned_object;

future_state_base::~future_state_base() {
    const ref<executor> loop{home(), false};
    const pin followed{followed_.load(std::memory_order_acquire)};
}

void future_state_base::destroy() noexcept { delete this; }

class future_state_base::interruption final : public task, public recycled {
public:
    explicit interruption(pin target) noexcept : target_{std::move(target)} {}

    void run() noexcept override {
        const std::unique_ptr<interruption> self{this};
        if (!target_->ready()) target_->interrupt();
    }

private:
    pin target_;
};

void future_state_base::cancel() noexcept {
    if (!ready() && !cancelled_.exchange(true)) on_cancel();
}

void future_state_base::on_cancel() noexcept {
    cancel_followed();
    if (executor* const loop = home(); loop && loop->is_loop()) {
        auto pending = std::make_unique<interruption>(share());
        if (loop->post(*pending)) std::ignore = pending.release();
    }
}

/// It writes `followed_` and then reads `cancelled_`, and `cancel` does the reverse, so one sees the other.
void future_state_base::follow(pin awaited) noexcept {
    const pin earlier{followed_.exchange(awaited.release())};
    if (cancel_requested()) cancel_followed();
}

void future_state_base::cancel_followed() noexcept {
    if (const pin awaited{followed_.exchange(nullptr)}) awaited->cancel();
}

void future_state_base::adopt_home(executor* other) noexcept {
    if (other && !home()) home_.store(ref<executor>{other->loop()}.detach(), std::memory_order_release);
}

void future_state_base::publish() noexcept {
    // Taken now, because the consumer may free the state as soon as it is ready.
    executor* const own = home();
    const ref<executor> elsewhere{own && (!executor::current() || !own->is_loop()) ? own : nullptr};
    task* const next = next_.exchange(ready_mark, std::memory_order_acq_rel);
    if (next == abandoned_mark) {
        discard();
    } else if (next && !(elsewhere && elsewhere->post(*next))) {
        next->run();
    }
}

void future_state_base::attach_callback(task& callback) noexcept {
    if (attach(callback)) return;
    const ref<executor> loop{home() ? home() : executor::current()};
    if (!loop || !loop->post(callback)) callback.run();
}

std::optional<error> future_state_base::wait(std::optional<std::chrono::nanoseconds> limit) {
    executor* const loop = home();
    if (executor::current() || (loop && loop->needs_this_thread())) {
        return error{
            errc::would_deadlock,
            "cannot block on a future inside a callback or coroutine, or elsewhere on the thread of the "
            "loop that has to complete it; use then() or co_await",
            outcome::unknown};
    }
    if (loop && loop->lost_in_fork()) {
        return error{errc::closed, "this future belongs to the parent process, and completes only there",
                     outcome::unknown};
    }

    const auto waiting = make_ref<sleeper>(loop);
    sleeper* const producers_share = ref<sleeper>{waiting}.detach();
    const auto withdraw = [&] {
        task* attached = producers_share;
        if (next_.compare_exchange_strong(attached, nullptr, std::memory_order_acq_rel)) {
            intrusive_ptr_release(producers_share);
        }
    };
    if (!set_next(*producers_share)) {
        intrusive_ptr_release(producers_share);
        return std::nullopt;
    }
    try {
        loop ? loop->wait(*waiting, limit) : waiting->sleep(limit);
    } catch (...) {
        withdraw();
        throw;
    }
    if (!ready()) withdraw();
    return std::nullopt;
}

void future_state_base::abandon() noexcept {
    if (!attach(*abandoned_mark)) discard();
}

void future_state_base::discard() noexcept {
    if (const error* const unread = failure(); unread && unread->code() != errc::cancelled)
        report(unread_line(), unread->redacted());
    release();
}

void future_state_base::report_callback_exception() const noexcept {
    report("a callback threw: {}", error::from_current_exception().redacted());
}

void future_state_base::report(const char* kind, std::string_view detail) const noexcept {
    home() ? home()->report(kind, detail) : logger{}.warn(fmt::runtime(kind), detail);
}

void throw_empty_future() {
    throw error{errc::invalid_argument,
                "this future is empty: get(), try_get(), then(), co_await and when_all() each take its "
                "outcome, which can be done once"};
}

void throw_no_error() {
    throw error{errc::invalid_argument,
                "this cql::expected holds a value and no error; ask has_value() first"};
}

error was_cancelled() { return {errc::cancelled, "it was cancelled"}; }

error broken_promise() {
    return {errc::closed, "the session closed before this could finish", outcome::unknown};
}

}  // namespace cql::detail
