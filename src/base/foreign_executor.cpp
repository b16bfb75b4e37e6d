#include <cql/detail/future_state.hpp>

#include "base/log.hpp"

namespace cql::detail {
namespace {

/// Runs tasks on the application's executor, and leaves all else to the loop that does the work.
class foreign_executor final : public executor {
public:
    foreign_executor(submitter submit, ref<executor> loop)
        : executor{false}, submit_{std::move(submit)}, loop_{std::move(loop)} {}

    bool post(task& work) noexcept override {
        // A blocked thread may be the executor's only one.
        if (dynamic_cast<wakeup*>(&work)) return false;
        try {
            submit_([&work] { work.run(); });
            return true;
        } catch (...) {
            report("an executor threw, so its work runs on the loop: {}",
                   error::from_current_exception().redacted());
            return false;
        }
    }
    [[nodiscard]] executor* loop() noexcept override { return loop_ ? loop_->loop() : nullptr; }
    /// It is never `current()`.
    void at_turn_end(task& work) noexcept override { work.run(); }

    void summon() noexcept override {
        if (loop_) loop_->summon();
    }
    void wait(wakeup& event, std::optional<std::chrono::nanoseconds> limit) override {
        loop_ ? loop_->wait(event, limit) : event.sleep(limit);
    }
    [[nodiscard]] bool needs_this_thread() const noexcept override {
        return loop_ && loop_->needs_this_thread();
    }
    [[nodiscard]] bool lost_in_fork() const noexcept override { return loop_ && loop_->lost_in_fork(); }
    void report(const char* kind, std::string_view detail) const noexcept override {
        loop_ ? loop_->report(kind, detail) : logger{}.warn(fmt::runtime(kind), detail);
    }

private:
    submitter submit_;
    ref<executor> loop_;
};

}  // namespace

ref<executor> make_foreign_executor(submitter submit, ref<executor> loop) {
    return make_ref<foreign_executor>(std::move(submit), std::move(loop));
}

}  // namespace cql::detail
