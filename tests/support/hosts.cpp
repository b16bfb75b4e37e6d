#include "support/hosts.hpp"

#include <future>
#include <mutex>
#include <thread>

#include <cql/asio.hpp>
#include <cql/uv.hpp>

#include "io/reactor.hpp"

namespace test {
namespace {

using loop_ref = cql::detail::ref<cql::io::reactor>;

class asio_host final : public cql::io::runtime {
public:
    asio_host() {
        while (threads_.size() < 4) threads_.emplace_back([this] { context_.run(); });
    }

    loop_ref start_loop(cql::detail::logger log) override {
        return cql::asio_runtime(context_)->start_loop(std::move(log));
    }

private:
    boost::asio::io_context context_;
    std::vector<std::jthread> threads_;
    boost::asio::executor_work_guard<boost::asio::io_context::executor_type> running_{
        context_.get_executor()};
};

/// libuv wants a loop started on its own thread.
class uv_host final : public cql::io::runtime {
public:
    uv_host() {
        uv_loop_init(&loop_);
        uv_async_init(&loop_, &doorbell_,
                      [](uv_async_t* rung) { static_cast<uv_host*>(rung->data)->run_errand(); });
        doorbell_.data = this;
        thread_ = std::thread{[this] { uv_run(&loop_, UV_RUN_DEFAULT); }};
    }
    ~uv_host() override {
        on_its_thread([this] { uv_close(reinterpret_cast<uv_handle_t*>(&doorbell_), nullptr); });
        thread_.join();
        if (uv_loop_close(&loop_) != 0) std::abort();
    }

    loop_ref start_loop(cql::detail::logger log) override {
        loop_ref started;
        on_its_thread([&] { started = cql::uv_runtime(loop_)->start_loop(std::move(log)); });
        return started;
    }

private:
    void on_its_thread(const std::function<void()>& work) {
        const std::lock_guard one_at_a_time{caller_mutex_};
        std::unique_lock lock{errand_mutex_};
        errand_ = std::packaged_task<void()>{work};
        std::future<void> done = errand_.get_future();
        uv_async_send(&doorbell_);
        lock.unlock();
        done.get();
    }

    void run_errand() {
        const std::lock_guard lock{errand_mutex_};
        if (errand_.valid()) std::exchange(errand_, {})();
    }

    uv_loop_t loop_{};
    uv_async_t doorbell_{};
    std::mutex caller_mutex_;
    std::mutex errand_mutex_;
    std::packaged_task<void()> errand_;
    std::thread thread_;
};

}  // namespace

std::shared_ptr<cql::io::runtime> asio_on_four_threads() { return std::make_shared<asio_host>(); }
std::shared_ptr<cql::io::runtime> libuv_on_a_thread() { return std::make_shared<uv_host>(); }

}  // namespace test
