#include "io/sim/simulator.hpp"

#include "io/sim/loop.hpp"

namespace cql::io {
namespace {

using namespace std::chrono_literals;

/// Enough for a shutdown, and too little for a live session to start reconnecting.
constexpr duration short_grace = 10ms;
/// Enough for the requests in flight to time out.
constexpr duration last_grace = 1min;

/// The worlds whose loops have outlived their simulator. A session that is dropped late posts its shutdown
/// to a loop that nobody runs any more, and would never be freed if this did not run it.
class orphanage {
public:
    orphanage(const orphanage&) = delete;
    orphanage& operator=(const orphanage&) = delete;

    static void adopt(std::shared_ptr<sim::world> orphan) {
        // A simulator with static storage ends after the thread's own objects.
        if (closed) return orphanage{}.worlds_.push_back(std::move(orphan));
        thread_local orphanage of_this_thread;
        of_this_thread.worlds_.push_back(std::move(orphan));
        of_this_thread.wind_down(short_grace);
    }

private:
    orphanage() = default;
    ~orphanage() {
        closed = true;
        wind_down(last_grace);
    }

    void wind_down(duration time) {
        if (detail::executor::current()) return;
        for (std::shared_ptr<sim::world>& orphan : std::exchange(worlds_, {})) {
            if (!orphan->wind_down(time)) worlds_.push_back(std::move(orphan));
        }
    }

    static inline thread_local bool closed = false;
    std::vector<std::shared_ptr<sim::world>> worlds_;
};

}  // namespace

simulator::simulator(std::uint64_t seed) : world_{std::make_shared<sim::world>(seed)} {
    set_host("localhost", {inet::parse("127.0.0.1").value()});
}

simulator::~simulator() { orphanage::adopt(std::move(world_)); }

detail::ref<reactor> simulator::start_loop(detail::logger log) {
    return world_->running_loops.emplace_back(detail::make_ref<sim::loop>(world_, std::move(log)));
}

instant simulator::now() const noexcept { return world_->events.now(); }

void simulator::advance(duration time) {
    world_->run_until([] { return false; }, time);
}

void simulator::cut_off(const inet& address, bool on) {
    if (on) {
        world_->cut_off.try_emplace(address);
    } else if (const auto healed = world_->cut_off.extract(address)) {
        for (const auto& resume : healed.mapped()) resume();
    }
}

void simulator::set_host(const std::string& host, std::vector<inet> addresses) {
    world_->hosts[host] = std::move(addresses);
}

}  // namespace cql::io
