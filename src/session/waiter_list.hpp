#pragma once

#include <list>
#include <mutex>

#include <cql/future.hpp>

namespace cql::detail {

/// Futures that wait for one condition, and can each be cancelled. It must outlive their loops.
class waiter_list {
public:
    /// `guard` protects the condition. It must be held for each call, and released for `complete`.
    explicit waiter_list(std::mutex& guard) noexcept : guard_{guard} {}

    using batch = std::list<promise<void>>;

    [[nodiscard]] bool empty() const noexcept { return waiting_.empty(); }
    future<void> add(executor& home);
    [[nodiscard]] batch take_all() noexcept { return std::exchange(waiting_, {}); }
    static void complete(batch taken, const expected<void>& outcome) noexcept;

private:
    void drop_cancelled() noexcept;

    std::mutex& guard_;
    batch waiting_;
};

}  // namespace cql::detail
