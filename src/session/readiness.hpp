#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "session/waiter_list.hpp"

namespace cql::detail {

/// Whether every loop of a session has a node to send to. Thread-safe.
class readiness {
public:
    explicit readiness(std::size_t loops) noexcept : loops_without_node_{loops} {}

    [[nodiscard]] bool is_ready() const noexcept { return loops_without_node_ == 0; }
    future<void> wait(executor& home);

    /// For a loop, whenever that changes.
    void set_has_node(bool has_node);
    /// Fails the waits, present and future, until it is ready again.
    void refuse(const error& cause);

private:
    void wake(std::unique_lock<std::mutex>& lock, const expected<void>& outcome);

    std::atomic<std::size_t> loops_without_node_;
    std::mutex mutex_;
    std::optional<error> refusal_;
    waiter_list waiters_{mutex_};
};

}  // namespace cql::detail
