// Running on threads of our own.
#include "io/asio/asio_runtime.hpp"

#include "io/asio/asio_loop.hpp"
#include "io/asio/loop_loan.hpp"

namespace cql::io {
namespace {

/// Its context, which holds descriptors, ends with the thread, however long futures keep the loop.
class threaded_loop final : public asio_loop {
public:
    threaded_loop(std::unique_ptr<asio::io_context> own, duration busy_poll, detail::logger log)
        : asio_loop{*own, false, std::move(log)}, own_context_{std::move(own)}, busy_poll_{busy_poll} {}
    ~threaded_loop() override { asio_loop::shut_down(); }

    void start() {
        const std::lock_guard lock{thread_mutex_};
        thread_ = start_thread([self = detail::ref<threaded_loop>{this}] { self->run(); });
    }

    void expect_stop() noexcept override {
        if (!lost_in_fork() && !stop_expected_.exchange(true)) expect_thread_end();
    }

    bool post_lone(detail::task& request) noexcept override {
        if (current() || lost_in_fork()) return post(request);
        loan_.note_lone_request(now());
        if (!loan_.try_borrow()) return hand_over(request);

        const activation on_loop{*this};
        const bool starts_here = is_idle();
        if (starts_here) run_turn_with(request);
        const bool accepted = starts_here || post(request);
        loan_.give_back(!is_idle());
        return accepted;
    }

    void wait(detail::wakeup& event, std::optional<duration> limit) override {
        if (limit) {
            loan_.recall();
        } else if (loan_.borrow_to_wait(now())) {
            run_until(event);
        }
        event.sleep(limit);
    }

    void summon() noexcept override {
        if (!lost_in_fork()) loan_.recall();
    }

private:
    /// For a borrower. Like the loop's own thread, it cannot survive a handler that throws.
    void run_until(detail::wakeup& event) noexcept {
        while (!event.signalled() && !loan_.is_recalled() && run_one()) {
        }
        loan_.give_back(!is_idle() || traffic().in_flight() != 0);
    }

    void run() {
        while (run_one()) loan_.lend_if_asked();
        loan_.end();
        const activation on_loop{*this};
        own_context_.reset();
        std::unique_lock lock{thread_mutex_};
        std::thread self = std::move(thread_);
        lock.unlock();
        end_thread(std::move(self));
    }

    /// Waits for one handler, and runs it. False once the loop has ended.
    bool run_one() {
        const activation on_loop{*this};
        if (busy_poll_ != duration::zero()) {
            for (const instant end = after(now(), busy_poll_); now() < end && !own_context_->stopped();) {
                if (own_context_->poll_one() != 0) return true;
            }
        }
        return own_context_->run_one() != 0;
    }

    void rest_until(instant end) noexcept override {
        // A shorter sleep costs more than it saves.
        constexpr duration shortest = std::chrono::microseconds{20};
        if (const duration rest = end - now(); rest >= shortest && busy_poll_ == duration::zero())
            std::this_thread::sleep_for(rest);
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
    const duration busy_poll_;
    loop_loan loan_{[this] { wake(); }};
    std::atomic<bool> stop_expected_{false};
    std::mutex thread_mutex_;
    std::thread thread_;
};

class threaded_runtime final : public runtime {
public:
    explicit threaded_runtime(duration busy_poll) noexcept : busy_poll_{busy_poll} {}

    detail::ref<reactor> start_loop(detail::logger log) override {
        auto loop = detail::make_ref<threaded_loop>(std::make_unique<asio::io_context>(1), busy_poll_,
                                                    std::move(log));
        loop->start();
        return loop;
    }

private:
    duration busy_poll_;
};

}  // namespace

std::shared_ptr<runtime> make_asio_runtime(duration busy_poll) {
    return std::make_shared<threaded_runtime>(busy_poll);
}

}  // namespace cql::io
