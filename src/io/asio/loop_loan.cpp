#include "io/asio/loop_loan.hpp"

namespace cql::io {
namespace {

/// How often the loop's thread looks whether the loan is still in use.
constexpr duration loan_patience = std::chrono::milliseconds{5};
/// A caller that takes longer from a request to its wait has other work, beside which the loop should run.
constexpr duration longest_way_to_wait = std::chrono::microseconds{100};
constexpr unsigned lone_waits_for_loan = 8;

}  // namespace

bool loop_loan::try_borrow() {
    if (holder_ != holder::nobody) return false;
    const std::lock_guard lock{mutex_};
    return take_if_free();
}

bool loop_loan::borrow_to_wait(instant now) {
    if (now <= lone_request_at_.exchange(instant::min(), std::memory_order_relaxed) + longest_way_to_wait) {
        if (holder_ == holder::own_thread && ++lone_waits_ < lone_waits_for_loan) return false;
        std::unique_lock lock{mutex_};
        if (holder_ == holder::own_thread) {
            holder_ = holder::asked;
            interrupt_();
            changed_.wait_for(lock, loan_patience, [this] { return holder_ != holder::asked; });
        }
        if (take_if_free()) return true;
    }
    recall();
    return false;
}

bool loop_loan::take_if_free() noexcept {
    if (holder_ != holder::nobody) return false;
    holder_ = holder::borrower;
    ++borrowings_;
    return true;
}

void loop_loan::give_back(bool has_work) {
    const std::lock_guard lock{mutex_};
    if (holder_.exchange(holder::nobody) == holder::recalled || has_work) call_back();
}

void loop_loan::recall() {
    if (lone_waits_.load(std::memory_order_relaxed) != 0) lone_waits_ = 0;
    if (holder_ == holder::own_thread) [[likely]]
        return;
    const std::lock_guard lock{mutex_};
    call_back();
}

void loop_loan::call_back() {
    lone_waits_ = 0;
    if (holder_ == holder::borrower) {
        holder_ = holder::recalled;
        interrupt_();
    } else if (holder_ == holder::nobody || holder_ == holder::asked) {
        holder_ = holder::own_thread;
        changed_.notify_all();
    }
}

void loop_loan::lend_if_asked() {
    if (holder_ != holder::asked) [[likely]]
        return;
    std::unique_lock lock{mutex_};
    if (holder_ != holder::asked) return;
    holder_ = holder::nobody;
    changed_.notify_all();

    // Another caller may ask again before this thread has woken up.
    const auto is_back = [this] { return holder_ == holder::own_thread || holder_ == holder::asked; };
    for (std::uint64_t seen = borrowings_; !changed_.wait_for(lock, loan_patience, is_back);
         seen = borrowings_) {
        if (borrowings_ == seen) call_back();
    }
}

void loop_loan::end() {
    const std::lock_guard lock{mutex_};
    holder_ = holder::ended;
    changed_.notify_all();
}

}  // namespace cql::io
