// Running on the application's io_context.
#include <algorithm>

#include <boost/asio/post.hpp>

#include <cql/asio.hpp>

#include "io/asio/asio_loop.hpp"

namespace cql::io {
namespace {

class attached_loop;

/// Keeps the loops that run on one `io_context`, and ends them if it is destroyed first.
class tenancy final : public asio::execution_context::service {
public:
    // NOLINTNEXTLINE(readability-identifier-naming): Asio looks for this name
    static inline asio::execution_context::id id;

    explicit tenancy(asio::execution_context& context) : service{context} {}

    void add(detail::ref<attached_loop> loop);
    void remove(const attached_loop& loop);

private:
    void shutdown() override;

    std::mutex mutex_;
    std::vector<detail::ref<attached_loop>> loops_;
};

class attached_loop final : public asio_loop {
public:
    attached_loop(asio::io_context& context, detail::logger log)
        : asio_loop{context, true, std::move(log)},
          tenancy_{asio::use_service<tenancy>(static_cast<asio::execution_context&>(context))} {}

    void start() { tenancy_.add(this); }
    void end_now() noexcept {
        if (lost_in_fork()) return;  // Its sockets and callbacks are the parent's.
        const activation on_loop{*this};
        evict();
    }

    [[nodiscard]] bool needs_this_thread() const noexcept override {
        return !ended_ && context().get_executor().running_in_this_thread();
    }

private:
    /// Outside the strand, so that it holds nothing up if the context has another thread.
    void run_elsewhere(std::function<void()> work, std::function<void()> done) override {
        asio::post(context(), [self = detail::ref<attached_loop>{this}, work = std::move(work),
                               done = std::move(done)]() mutable {
            std::exchange(work, nullptr)();
            self->post(std::move(done));
        });
    }

    /// With several threads, a read that the poll found can reach the strand behind the alarm. So a loop that
    /// was held up waits as long again, within reason.
    void set_alarm(instant due) noexcept override {
        constexpr duration longest_wait = std::chrono::milliseconds{50};
        const instant time = now();
        asio_loop::set_alarm(due < time ? time + std::min(time - due, longest_wait) : due);
    }

    void shut_down() noexcept override {
        ended_ = true;
        tenancy_.remove(*this);  // The turn that is running holds another reference.
        asio_loop::shut_down();
    }

    tenancy& tenancy_;
    std::atomic<bool> ended_{false};
};

void tenancy::add(detail::ref<attached_loop> loop) {
    const std::lock_guard lock{mutex_};
    loops_.push_back(std::move(loop));
}

void tenancy::remove(const attached_loop& loop) {
    const std::lock_guard lock{mutex_};
    std::erase(loops_, &loop);
}

void tenancy::shutdown() {
    std::unique_lock lock{mutex_};
    const std::vector<detail::ref<attached_loop>> remaining = loops_;
    lock.unlock();
    for (const auto& each : remaining) each->end_now();
}

class attached_runtime final : public runtime {
public:
    explicit attached_runtime(asio::io_context& context) noexcept : context_{context} {}

    detail::ref<reactor> start_loop(detail::logger log) override {
        auto loop = detail::make_ref<attached_loop>(context_, std::move(log));
        loop->start();
        return loop;
    }

private:
    asio::io_context& context_;
};

}  // namespace

}  // namespace cql::io

std::shared_ptr<cql::io::runtime> cql::asio_runtime(boost::asio::io_context& context) {
    return std::make_shared<io::attached_runtime>(context);
}
