#include "session/budget.hpp"

namespace cql::detail {

error session_closed() { return {errc::closed, "the session is closed"}; }

future<void> budget::wait_for_room(executor& home) {
    std::unique_lock lock{mutex_};
    const std::uint64_t state = state_.fetch_or(waiters_bit, std::memory_order_acq_rel);
    if ((state & closed_bit) == 0 && (state & byte_mask) > limit_ / 2) return waiters_.add(home);

    // Others in the list are left to the release that made room, so that none runs inside this call.
    if (waiters_.empty()) state_.fetch_and(~waiters_bit, std::memory_order_acq_rel);
    lock.unlock();
    return ready_future(&home,
                        (state & closed_bit) != 0 ? expected<void>{session_closed()} : expected<void>{});
}

void budget::close() {
    // Whoever waits for room is woken by the next release, and there is one to come.
    if ((state_.fetch_or(closed_bit, std::memory_order_acq_rel) & ~waiters_bit) == 0) on_drained_();
}

void budget::react(std::uint64_t state) noexcept {
    if ((state & waiters_bit) != 0) wake_waiters(state);
    if ((state & ~waiters_bit) == closed_bit) on_drained_();
}

void budget::wake_waiters(std::uint64_t state) noexcept {
    const bool closed = (state & closed_bit) != 0;
    if (!closed && (state & byte_mask) > limit_ / 2) return;
    std::unique_lock lock{mutex_};
    state_.fetch_and(~waiters_bit, std::memory_order_acq_rel);
    waiter_list::batch woken = waiters_.take_all();
    lock.unlock();
    waiter_list::complete(std::move(woken), closed ? expected<void>{session_closed()} : expected<void>{});
}

}  // namespace cql::detail
