#pragma once

#include <functional>
#include <memory>

#include "io/sim/world.hpp"

namespace cql::io::sim {

/// A reactor whose turns, alarms and network are events of its world.
class loop final : public reactor {
public:
    loop(std::shared_ptr<sim::world> home, detail::logger log)
        : reactor{std::move(log)}, world_{std::move(home)} {}

    [[nodiscard]] sim::world& world() const noexcept { return *world_; }
    /// Runs `action` on this loop at `due`, unless it has stopped by then.
    event_queue::ticket at(instant due, std::function<void()> action);

    void wait(detail::wakeup& event, std::optional<duration> limit) override;
    [[nodiscard]] instant now() const noexcept override { return world_->events.now(); }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept override;
    std::uint64_t random_seed() override { return world_->random(); }

    std::unique_ptr<stream> connect(const endpoint& peer, std::uint16_t source_port,
                                    stream_listener& listener) override;
    std::unique_ptr<acceptor> listen(const endpoint& local, accept_handler on_accept) override;
    void resolve(const std::string& host, resolve_handler done) override;

private:
    void wake() noexcept override;
    void set_alarm(instant due) noexcept override;
    void run_elsewhere(std::function<void()> work, std::function<void()> done) override;
    void shut_down() noexcept override;

    std::shared_ptr<sim::world> world_;
    event_queue::ticket alarm_event_;
    bool ended_ = false;
};

}  // namespace cql::io::sim
