#include "io/reactor.hpp"

namespace cql::io {
namespace {

class function_task final : public detail::task, public detail::recycled {
public:
    explicit function_task(std::function<void()> work) : work_{std::move(work)} {}

    void run() noexcept override {
        const std::unique_ptr<function_task> self{this};
        work_();
    }

private:
    std::function<void()> work_;
};

/// Stands in the hand-over queue of a loop that has ended.
struct end_mark final : detail::task {
    void run() noexcept override {}
};
constinit end_mark ended;

}  // namespace

void reactor::task_list::push(detail::task& work) noexcept {
    work.next_task = nullptr;
    (last ? last->next_task : first) = &work;
    last = &work;
}

/// What is pushed meanwhile waits for the next call.
void reactor::task_list::run_all() noexcept {
    last = nullptr;
    for (detail::task* next = std::exchange(first, nullptr); next;) {
        detail::task& work = *next;
        next = work.next_task;
        work.run();
    }
}

bool reactor::post(detail::task& work) noexcept {
    if (current() == this) {
        if (stopped_) return false;
        posted_.push(work);
        request_turn();
        return true;
    }
    if (lost_in_fork()) return false;
    summon();
    return hand_over(work);
}

bool reactor::hand_over(detail::task& work) noexcept {
    detail::task* newest = handed_over_.load(std::memory_order_relaxed);
    do {
        if (newest == &ended) return false;
        work.next_task = newest;
    } while (!handed_over_.compare_exchange_weak(newest, &work, std::memory_order_release,
                                                 std::memory_order_relaxed));
    if (!newest) wake();
    return true;
}

bool reactor::post(std::function<void()> work) {
    auto wrapped = std::make_unique<function_task>(std::move(work));
    if (!post(*wrapped)) return false;
    [[maybe_unused]] const auto* const owns_itself = wrapped.release();
    return true;
}

void reactor::at_turn_end(detail::task& work) noexcept {
    if (stopped_) return work.run();
    turn_end_.push(work);
    request_turn();
}

void reactor::report(const char* kind, std::string_view detail) const noexcept {
    // In a forked child the logger's lock may be held by a thread that is gone.
    if (!lost_in_fork()) log_.warn(fmt::runtime(kind), detail);
}

void reactor::offload(std::function<void()> work, std::function<void()> done) {
    run_elsewhere(std::move(work), [this, done = std::move(done)] {
        --offloaded_;
        done();
    });
    ++offloaded_;
}

void reactor::request_turn() noexcept {
    if (!std::exchange(turn_requested_, true)) wake();
}

void reactor::stop(std::function<void()> last) {
    last_ = std::move(last);
    stopping_ = true;
    expect_stop();
    request_turn();
}

void reactor::run_turn() noexcept {
    if (stopped_) return;
    turn_requested_ = true;
    const bool is_last = stopping_ && offloaded_ == 0;
    stopped_ = is_last;

    take_handed_over(is_last ? &ended : nullptr);
    run_tasks();
    if (!is_last) return end_turn();
    if (last_) std::exchange(last_, nullptr)();
    shut_down();
}

void reactor::run_turn_with(detail::task& work) noexcept {
    turn_requested_ = true;
    posted_.push(work);
    run_tasks();
    end_turn();
}

void reactor::run_tasks() noexcept {
    read_clock();
    posted_.run_all();
    while (turn_end_.first) turn_end_.run_all();
}

void reactor::end_turn() noexcept {
    turn_requested_ = false;
    if (posted_.first || (stopping_ && offloaded_ == 0)) {
        summon();  // A loop that makes work for itself is not one to lend.
        return request_turn();
    }
    if (const std::optional<instant> end = traffic_.end_of_rest()) rest_until(*end);
}

void reactor::evict() noexcept {
    if (stopped_) return;
    leave_ ? leave_() : stop();
    while (!stopped_) {
        offloaded_ = 0;
        run_turn();
    }
}

void reactor::take_handed_over(detail::task* replacement) noexcept {
    if (!replacement && !handed_over_.load(std::memory_order_relaxed)) return;
    detail::task* const newest = handed_over_.exchange(replacement, std::memory_order_acquire);
    if (!newest) return;

    detail::task* oldest = nullptr;
    for (detail::task* next = newest; next;) {
        detail::task& work = *next;
        next = std::exchange(work.next_task, oldest);
        oldest = &work;
    }
    (posted_.last ? posted_.last->next_task : posted_.first) = oldest;
    posted_.last = newest;
}

void reactor::schedule(deadline& entry, instant due) noexcept {
    deadlines_.add(entry, due);
    // The alarm is not moved back when a deadline is cancelled, so a request costs no system call.
    if (!stopped_ && (!alarm_ || due < *alarm_)) set_alarm(*(alarm_ = due));
}

/// An alarm that finds a deadline due only notes the time and sets itself again, which has the sockets read.
void reactor::on_alarm() {
    if (stopped_) return;
    alarm_ = instant::min();  // Keeps `schedule` from setting it meanwhile.
    read_clock();
    if (overdue_at_) deadlines_.fire_until(*overdue_at_);

    alarm_ = deadlines_.earliest();
    const instant time = now();
    overdue_at_ = alarm_ && *alarm_ <= time ? std::optional{time} : std::nullopt;
    if (alarm_) set_alarm(*alarm_);
}

}  // namespace cql::io
