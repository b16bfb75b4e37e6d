// The two ways to run on Asio: on threads of our own, and on the application's io_context.
#include "io/asio/asio_runtime.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>

#include <cql/asio.hpp>

#include "io/asio/asio_loop.hpp"

namespace cql::io {
namespace {

/// Its context, which holds descriptors, ends with the thread, however long futures keep the loop.
class threaded_loop final : public asio_loop {
public:
    threaded_loop(std::unique_ptr<asio::io_context> own, detail::logger log)
        : asio_loop{*own, false, std::move(log)}, own_context_{std::move(own)} {}
    ~threaded_loop() override { asio_loop::shut_down(); }

    void start() {
        const std::lock_guard lock{thread_mutex_};
        thread_ = start_thread([self = detail::ref<threaded_loop>{this}] { self->run(); });
    }

    void expect_stop() noexcept override {
        if (!lost_in_fork() && !stop_expected_.exchange(true)) expect_thread_end();
    }

private:
    void run() {
        const activation on_loop{*this};
        own_context_->run();
        own_context_.reset();
        std::unique_lock lock{thread_mutex_};
        std::thread self = std::move(thread_);
        lock.unlock();
        end_thread(std::move(self));
    }

    void run_elsewhere(std::function<void()> work, std::function<void()> done) override {
        // The loop fills it in before it can run what the thread posts.
        const auto helper = std::make_shared<std::thread>();
        const auto job = std::make_shared<std::function<void()>>(std::move(work));
        try {
            *helper = start_thread([this, helper, job, done] {
                std::exchange(*job, nullptr)();
                post([helper, done] {
                    helper->join();
                    done();
                });
            });
        } catch (const std::system_error&) {
            (*job)();
            post(std::move(done));
        }
    }

    void shut_down() noexcept override {
        asio_loop::shut_down();
        own_context_->stop();
    }

    std::unique_ptr<asio::io_context> own_context_;
    std::atomic<bool> stop_expected_{false};
    std::mutex thread_mutex_;
    std::thread thread_;
};

class threaded_runtime final : public runtime {
public:
    detail::ref<reactor> start_loop(detail::logger log) override {
        auto loop = detail::make_ref<threaded_loop>(std::make_unique<asio::io_context>(1), std::move(log));
        loop->start();
        return loop;
    }
};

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
        asio::post(context(), [this, work = std::move(work), done = std::move(done)]() mutable {
            std::exchange(work, nullptr)();
            post(std::move(done));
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

std::shared_ptr<runtime> make_asio_runtime() { return std::make_shared<threaded_runtime>(); }

}  // namespace cql::io

std::shared_ptr<cql::io::runtime> cql::asio_runtime(boost::asio::io_context& context) {
    return std::make_shared<io::attached_runtime>(context);
}
