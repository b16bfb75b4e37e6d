#pragma once

#include <atomic>
#include <coroutine>

namespace cql::detail {

/// Frees a coroutine's frame once it has finished and the call that started it has returned. GCC's code for
/// that call goes on using the frame, without synchronisation, when the coroutine is already on another
/// thread.
class coroutine_frame {
public:
    void on_finished(std::coroutine_handle<> frame) noexcept {
        frame_ = frame;
        free_if_second();
    }
    void on_call_returned() noexcept { free_if_second(); }

private:
    void free_if_second() noexcept {
        if (one_came_.exchange(true, std::memory_order_acq_rel)) frame_.destroy();
    }

    std::coroutine_handle<> frame_;
    std::atomic<bool> one_came_{false};
};

}  // namespace cql::detail
