#include "io/sim/loop.hpp"

#include <fmt/format.h>

#include "io/sim/network.hpp"

namespace cql::io::sim {

event_queue::ticket loop::at(instant due, std::function<void()> action) {
    if (ended_) return {};
    return world_->events.add(due, [self = detail::ref<loop>{this}, action = std::move(action)] {
        if (self->ended_) return;
        const activation on_loop{*self};
        action();
    });
}

void loop::wait(detail::wakeup& event, std::optional<duration> limit) { world_->wait(event, limit); }

std::chrono::system_clock::time_point loop::wall_time() const noexcept {
    namespace chrono = std::chrono;
    constexpr chrono::sys_days first_day = chrono::year{2024} / 1 / 1;
    return first_day + chrono::floor<chrono::system_clock::duration>(now() - event_queue::start);
}

std::unique_ptr<stream> loop::connect(const endpoint& peer, std::uint16_t source_port,
                                      stream_listener& listener) {
    return open_stream(*this, peer, source_port, listener);
}

std::unique_ptr<acceptor> loop::listen(const endpoint& local, accept_handler on_accept) {
    return open_acceptor(*this, local, std::move(on_accept));
}

void loop::resolve(const std::string& host, resolve_handler done) {
    at(world_->arrival_time(), [this, host, done = std::move(done)] {
        if (const auto numeric = inet::parse(host)) return done(std::vector{*numeric});
        const auto found = world_->hosts.find(host);
        if (found != world_->hosts.end() && !found->second.empty()) return done(found->second);
        done(error{errc::unknown_host,
                   fmt::format("cannot resolve \"{}\": the simulator has no such host", host)});
    });
}

void loop::wake() noexcept {
    at(now(), [this] { run_turn(); });
}

// Bytes that are due now were queued before this, so they are read first.
void loop::set_alarm(instant due) noexcept {
    world_->events.cancel(alarm_event_);
    if (due != instant::max()) alarm_event_ = at(due, [this] { on_alarm(); });
}

void loop::run_elsewhere(std::function<void()> work, std::function<void()> done) {
    at(world_->arrival_time(), [this, work = std::move(work), done = std::move(done)] {
        work();
        post(done);
    });
}

void loop::shut_down() noexcept {
    ended_ = true;
    world_->events.cancel(alarm_event_);
    std::erase(world_->running_loops, this);  // The event that is running holds another reference.
}

}  // namespace cql::io::sim
