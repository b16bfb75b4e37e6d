#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "io/timer.hpp"

namespace cql::io {

/// Decides who runs a loop that has a thread of its own. A caller who keeps making one request and waiting
/// for it would wake that thread, and be woken by it, every time. So the thread steps aside, and the caller
/// borrows the loop to send each request and to wait for its answer.
///
/// Any other use recalls the loop. Its thread also takes it back unasked once it has not changed hands for a
/// few milliseconds, so nothing depends on the caller's coming back. Thread-safe.
class loop_loan {
public:
    /// `interrupt` has whoever runs the loop, or will next, finish a handler soon.
    explicit loop_loan(std::function<void()> interrupt) : interrupt_{std::move(interrupt)} {}

    void note_lone_request(instant now) noexcept { lone_request_at_.store(now, std::memory_order_relaxed); }
    /// If either of these is true, the caller has the loop until `give_back`.
    [[nodiscard]] bool try_borrow();
    /// For a caller that is about to block. If it is false, the loop runs by itself.
    [[nodiscard]] bool borrow_to_wait(instant now);
    [[nodiscard]] bool is_recalled() const noexcept { return holder_ == holder::recalled; }
    void give_back(bool has_work);
    void recall();

    /// For the loop's thread, between handlers. Returns once it has the loop again.
    void lend_if_asked();
    /// For the same, after the last handler.
    void end();

private:
    enum class holder : std::uint8_t {
        own_thread,
        asked,  ///< Still its own thread.
        nobody,
        borrower,
        recalled,  ///< Still the borrower.
        ended,
    };

    /// These two under the lock.
    [[nodiscard]] bool take_if_free() noexcept;
    void call_back();

    std::atomic<holder> holder_{holder::own_thread};  ///< Changed under the lock.
    std::atomic<unsigned> lone_waits_{0};             ///< In a row.
    std::atomic<instant> lone_request_at_{instant::min()};
    std::function<void()> interrupt_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::uint64_t borrowings_ = 0;
};

}  // namespace cql::io
