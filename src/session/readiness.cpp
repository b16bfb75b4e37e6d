#include "session/readiness.hpp"

namespace cql::detail {

future<void> readiness::wait(executor& home) {
    const std::lock_guard lock{mutex_};
    if (refusal_) return ready_future<void>(&home, *refusal_);
    return is_ready() ? ready_future<void>(&home, {}) : waiters_.add(home);
}

void readiness::set_has_node(bool has_node) {
    std::unique_lock lock{mutex_};
    has_node ? --loops_without_node_ : ++loops_without_node_;
    if (!is_ready()) return;
    refusal_.reset();
    wake(lock, {});
}

void readiness::refuse(const error& cause) {
    std::unique_lock lock{mutex_};
    refusal_ = cause;
    wake(lock, cause);
}

void readiness::wake(std::unique_lock<std::mutex>& lock, const expected<void>& outcome) {
    waiter_list::batch woken = waiters_.take_all();
    lock.unlock();
    waiter_list::complete(std::move(woken), outcome);
}

}  // namespace cql::detail
