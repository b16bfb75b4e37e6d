#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "io/system_reactor.hpp"
#include "io/uv/handle.hpp"

namespace cql::io {

/// A reactor on the application's libuv loop. It must be made on that loop's thread.
class uv_loop final : public system_reactor {
public:
    uv_loop(uv_loop_t& host, detail::logger log);

    std::unique_ptr<stream> connect(const endpoint& peer, std::uint16_t source_port,
                                    stream_listener& listener) override;
    std::unique_ptr<acceptor> listen(const endpoint& local, accept_handler on_accept) override;
    void resolve(const std::string& host, resolve_handler done) override;
    [[nodiscard]] bool needs_this_thread() const noexcept override {
        return thread_.load(std::memory_order_relaxed) == std::this_thread::get_id();
    }

    [[nodiscard]] uv_loop_t& host() const noexcept { return host_; }
    /// For a callback of libuv's: runs `action` as part of this loop.
    void enter(std::invocable auto action) {
        const detail::ref<uv_loop> keep{this};
        thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
        const activation inside{*this};
        action();
    }

private:
    template <auto Member, class Handle>
    static void call(Handle* handle) {
        auto& self = *static_cast<uv_loop*>(handle->data);
        self.enter([&] { (self.*Member)(); });
    }

    void wake() noexcept override;
    void set_alarm(instant due) noexcept override;
    void run_elsewhere(std::function<void()> work, std::function<void()> done) override;
    void shut_down() noexcept override;

    void on_wake() noexcept { run_turn(); }
    void on_idle() noexcept;
    void on_timer() noexcept;
    void after_poll();

    uv_loop_t& host_;
    std::atomic<std::thread::id> thread_{std::this_thread::get_id()};  ///< Nobody's once it has stopped.
    detail::ref<uv_loop> self_;                                        ///< Until it has stopped.
    std::mutex doorbell_mutex_;  ///< Held by other threads to ring it, and by the loop to close it.
    handle_ptr<uv_async_t> doorbell_;
    handle_ptr<uv_idle_t> next_turn_;
    handle_ptr<uv_timer_t> alarm_;
    handle_ptr<uv_idle_t> no_waiting_;  ///< Keeps the poll behind an alarm from blocking.
    handle_ptr<uv_check_t> after_poll_;
};

/// Empty unless it is IPv4 or IPv6.
[[nodiscard]] std::optional<endpoint> from_socket_address(const sockaddr& address);

}  // namespace cql::io
