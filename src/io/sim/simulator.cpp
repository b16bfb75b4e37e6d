#include "io/sim/simulator.hpp"

#include "io/sim/loop.hpp"

namespace cql::io {
namespace {

using namespace std::chrono_literals;

/// The worlds whose loops have outlived their simulator. A session that is dropped late posts its shutdown
/// to a loop that nobody runs any more, and would never be freed if this did not run it.
class orphanage {
public:
    orphanage() = default;
    orphanage(const orphanage&) = delete;
    orphanage& operator=(const orphanage&) = delete;
    ~orphanage() { wind_down(1min); }

    void adopt(std::shared_ptr<sim::world> orphan) { worlds_.push_back(std::move(orphan)); }

    void wind_down(duration time) {
        if (detail::executor::current()) return;
        for (std::shared_ptr<sim::world>& orphan : std::exchange(worlds_, {})) {
            if (!orphan->wind_down(time)) adopt(std::move(orphan));
        }
    }

private:
    std::vector<std::shared_ptr<sim::world>> worlds_;
};

}  // namespace

simulator::simulator(std::uint64_t seed) : world_{std::make_shared<sim::world>(seed)} {
    set_host("localhost", {inet::parse("127.0.0.1").value()});
}

simulator::~simulator() {
    thread_local orphanage orphans;
    orphans.adopt(std::move(world_));
    orphans.wind_down(
        10ms);  // Enough for a shutdown, and too little for a live session to start reconnecting.
}

detail::ref<reactor> simulator::start_loop(detail::logger log) {
    return world_->running_loops.emplace_back(detail::make_ref<sim::loop>(world_, std::move(log)));
}

instant simulator::now() const noexcept { return world_->events.now(); }

void simulator::advance(duration time) {
    world_->run_until([] { return false; }, time);
}

void simulator::set_host(const std::string& host, std::vector<inet> addresses) {
    world_->hosts[host] = std::move(addresses);
}

}  // namespace cql::io
