#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

#include "session/waiter_list.hpp"

namespace cql::detail {

/// Counts the bytes that requests hold, from `execute` to completion. It thereby also knows when a closing
/// session has drained. Thread-safe.
class budget {
public:
    enum class verdict : std::uint8_t {
        granted,
        granted_alone,  ///< Nothing else is held.
        exhausted,
        closed
    };

    /// `on_drained` is called once: when it is closed and nothing is held.
    budget(std::size_t limit, std::function<void()> on_drained)
        : limit_{std::min<std::uint64_t>(limit, byte_mask / 2)}, on_drained_{std::move(on_drained)} {}

    [[nodiscard]] verdict acquire(std::size_t bytes) noexcept {
        std::uint64_t seen = state_.load(std::memory_order_relaxed);
        do {
            if ((seen & closed_bit) != 0) [[unlikely]]
                return verdict::closed;
            if ((seen & byte_mask) + bytes > limit_) [[unlikely]]
                return verdict::exhausted;
        } while (!state_.compare_exchange_weak(seen, seen + bytes, std::memory_order_acquire,
                                               std::memory_order_relaxed));
        return seen == 0 ? verdict::granted_alone : verdict::granted;
    }

    /// For a request that already holds some, and turns out to be larger.
    void add(std::size_t bytes) noexcept { state_.fetch_add(bytes, std::memory_order_relaxed); }

    void release(std::size_t bytes) noexcept {
        const std::uint64_t left = state_.fetch_sub(bytes, std::memory_order_acq_rel) - bytes;
        if (left > byte_mask) [[unlikely]]
            react(left);
    }

    [[nodiscard]] bool is_closed() const noexcept {
        return (state_.load(std::memory_order_relaxed) & closed_bit) != 0;
    }
    [[nodiscard]] std::size_t held() const noexcept {
        return state_.load(std::memory_order_relaxed) & byte_mask;
    }

    /// Ready on `home` once half of the budget is free, or with an error once it is closed.
    future<void> wait_for_room(executor& home);
    void close();

private:
    static constexpr std::uint64_t closed_bit = std::uint64_t{1} << 63;
    static constexpr std::uint64_t waiters_bit = std::uint64_t{1} << 62;
    static constexpr std::uint64_t byte_mask = waiters_bit - 1;

    void react(std::uint64_t state) noexcept;
    void wake_waiters(std::uint64_t state) noexcept;

    const std::uint64_t limit_;
    std::atomic<std::uint64_t> state_{0};
    std::function<void()> on_drained_;
    std::mutex mutex_;
    waiter_list waiters_{mutex_};
};

[[nodiscard]] error session_closed();

}  // namespace cql::detail
