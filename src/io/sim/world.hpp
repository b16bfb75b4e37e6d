#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "io/reactor.hpp"
#include "io/sim/event_queue.hpp"

namespace cql::io::sim {

class listening_socket;

/// All that the loops of one simulator share. Each loop keeps it alive, and it keeps those that run.
class world {
public:
    explicit world(std::uint64_t seed) : random_{seed} {}

    /// These give the same numbers with any standard library, which its distributions would not.
    [[nodiscard]] std::uint64_t random() noexcept { return random_(); }
    [[nodiscard]] std::uint64_t random_below(std::uint64_t bound) noexcept { return random() % bound; }
    /// When something that is sent now gets through the network.
    [[nodiscard]] instant arrival_time() noexcept;

    /// Runs events until `done()`, which it returns, or for `time`. On a loop, throws `errc::would_deadlock`.
    bool run_until(const std::function<bool()>& done, duration time);
    /// What `executor::wait` does in virtual time.
    void wait(detail::wakeup& event, std::optional<duration> limit);
    /// Gives the loops `time` to stop, and returns whether they have. Then nothing keeps the world alive.
    bool wind_down(duration time);

    event_queue events;
    std::vector<detail::ref<reactor>> running_loops;
    std::map<endpoint, listening_socket*> listeners;
    std::map<std::string, std::vector<inet>> hosts;
    /// The addresses that nothing gets to or from, each with what to do when that ends.
    std::map<inet, std::vector<std::function<void()>>> cut_off;

private:
    std::mt19937_64 random_;
};

}  // namespace cql::io::sim
