#include "io/sim/world.hpp"

namespace cql::io::sim {

using namespace std::chrono_literals;

instant world::arrival_time() noexcept {
    // As in a datacenter: mostly quick, and now and then ten times slower.
    constexpr duration least = 20us;
    const duration spread = random_below(16) == 0 ? 2ms : 200us;
    return after(events.now(), least + duration{random_below(static_cast<std::uint64_t>(spread.count()))});
}

bool world::run_until(const std::function<bool()>& done, duration time) {
    if (detail::executor::current()) {
        throw error{errc::would_deadlock, "cannot run the simulator from inside a callback or coroutine"};
    }
    const instant limit = after(events.now(), time);
    while (!done()) {
        if (!events.run_next(limit)) return false;
    }
    return true;
}

void world::wait(detail::wakeup& event, std::optional<duration> limit) {
    if (limit) {
        run_until([&] { return event.signalled(); }, *limit);
        return;
    }
    // Heartbeats and reconnection never run out, so an empty queue is not the only sign of a hopeless wait.
    run_until([&] { return event.signalled() || events.empty(); }, 1h);
    if (event.signalled()) return;
    throw error{errc::would_deadlock,
                events.empty()
                    ? "this wait can never end: nothing is left to happen in the simulator"
                    : "this wait has not ended in an hour of virtual time; to wait longer, use wait_for()",
                outcome::unknown};
}

bool world::wind_down(duration time) {
    if (!run_until([this] { return running_loops.empty(); }, time)) return false;
    cut_off.clear();
    events.clear();
    return true;
}

}  // namespace cql::io::sim
