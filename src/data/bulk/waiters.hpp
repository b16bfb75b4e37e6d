#pragma once

#include <list>
#include <memory>
#include <vector>

#include <cql/future.hpp>

namespace cql::detail {

/// Outcomes that are decided under a lock, to be given once it is released: giving one can run the
/// application's code, which may call back in.
template <class T>
class decided {
public:
    void add(promise<T> waiter, expected<T> outcome) {
        outcomes_.emplace_back(std::move(waiter), std::move(outcome));
    }
    void deliver() noexcept {
        for (auto& [waiter, outcome] : outcomes_) waiter.set(std::move(outcome));
    }

private:
    std::vector<std::pair<promise<T>, expected<T>>> outcomes_;
};

/// Futures that wait for something of their owner's, oldest first, under its lock.
template <class T>
class waiters {
public:
    [[nodiscard]] bool empty() const noexcept { return waiting_.empty(); }

    /// Cancelling the future has `owner->wake()` called, which is to call `drop_cancelled`.
    template <class Owner>
    future<T> add(ref<executor> home, std::weak_ptr<Owner> owner) {
        const auto wake = [owner = std::move(owner)] {
            if (const auto alive = owner.lock()) alive->wake();
        };
        return waiting_.emplace_back(std::move(home), wake).get_future();
    }

    void answer_oldest(expected<T> outcome, decided<T>& out) {
        out.add(std::move(waiting_.front()), std::move(outcome));
        waiting_.pop_front();
    }
    void answer_all(const expected<T>& outcome, decided<T>& out) {
        while (!empty()) answer_oldest(outcome, out);
    }
    void drop_cancelled(decided<T>& out) {
        waiting_.remove_if([&](promise<T>& each) {
            if (!each.cancel_requested()) return false;
            out.add(std::move(each), was_cancelled());
            return true;
        });
    }

private:
    std::list<promise<T>> waiting_;
};

}  // namespace cql::detail
