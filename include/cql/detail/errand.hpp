#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include <cql/future.hpp>

namespace cql::detail {

/// What an `errand` works on, and keeps alive.
class errand_subject : public ref_counted {
public:
    /// True from the start of an errand until just before its future is ready.
    [[nodiscard]] bool is_busy() const noexcept { return is_busy_.load(std::memory_order_acquire); }

private:
    template <class, class, class>
    friend class errand;

    std::atomic<bool> is_busy_{false};
};

/// How one turn of an `errand` ends: with its outcome, or else with what to wait for.
template <class Outcome, class Awaited>
struct turn {
    std::optional<expected<Outcome>> outcome{};
    future<Awaited> awaited{};
};

/// Calls `work(const Awaited*)` on a loop until its `turn` has an outcome: first with null, and then with the
/// value of what it waited for. A failure of that, an exception or a cancellation ends it too.
template <class Outcome, class Awaited, class Work>
class errand {
public:
    static future<Outcome> start(const ref<executor>& loop, ref<errand_subject> subject, Work work) {
        auto self = std::make_unique<errand>(loop, std::move(subject), std::move(work));
        self->subject_->is_busy_.store(true, std::memory_order_relaxed);
        future<Outcome> outcome = self->done_.get_future();
        ready_future<void>(loop, {}).then(
            [self = std::move(self)](const expected<void>&) mutable { resume(std::move(self), nullptr); });
        return outcome;
    }

    errand(ref<executor> loop, ref<errand_subject> subject, Work work)
        : subject_{std::move(subject)}, work_{std::move(work)}, done_{std::move(loop)} {}

private:
    static void resume(std::unique_ptr<errand> self, const expected<Awaited>* arrived) {
        turn<Outcome, Awaited> taken = self->take_turn(arrived);
        if (taken.outcome) {
            self->subject_->is_busy_.store(false, std::memory_order_release);
            return self->done_.set(*std::move(taken.outcome));
        }
        self->done_.follow(taken.awaited);
        taken.awaited.then([self = std::move(self)](const expected<Awaited>& next) mutable {
            resume(std::move(self), &next);
        });
    }

    turn<Outcome, Awaited> take_turn(const expected<Awaited>* arrived) {
        try {
            if (done_.cancel_requested()) was_cancelled().raise();
            return work_(arrived ? &arrived->value() : nullptr);
        } catch (...) {
            return {.outcome = expected<Outcome>{error::from_current_exception()}};
        }
    }

    ref<errand_subject> subject_;
    Work work_;
    promise<Outcome> done_;
};

}  // namespace cql::detail
