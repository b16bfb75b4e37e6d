#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/reactor.hpp"

namespace cql::io {

namespace sim {
class world;
}

/// Loops that share one thread, a virtual clock and a network in memory. The seed decides how bytes are
/// split and delayed, so the same seed gives the same run.
///
/// Nothing happens until `advance`, or a blocking wait on one of its loops, runs it. A wait without a limit
/// throws `errc::would_deadlock` when nothing is left to happen, or after an hour of virtual time.
///
/// Threads: the simulator and everything on its loops belong to one thread, whatever `reactor` allows.
/// Lifetime: loops may outlive it, and a blocking wait still runs them. What is posted to them later runs,
/// at the latest, when the thread's next simulator or the thread itself ends.
class simulator final : public runtime {
public:
    explicit simulator(std::uint64_t seed);
    simulator(const simulator&) = delete;
    simulator& operator=(const simulator&) = delete;
    ~simulator() override;

    [[nodiscard]] detail::ref<reactor> start_loop(detail::logger log) override;

    [[nodiscard]] instant now() const noexcept;
    /// Lets `time` pass, running all that is due until then. On a loop, throws `errc::would_deadlock`.
    void advance(duration time);

    /// Sets what `host` resolves to; with no addresses, it is unknown. `localhost` and numeric addresses
    /// are known from the start.
    void set_host(const std::string& host, std::vector<inet> addresses);
    /// Holds up all that goes to or from `address`, connection attempts included. It arrives once that ends.
    void cut_off(const inet& address, bool on);

private:
    std::shared_ptr<sim::world> world_;
};

}  // namespace cql::io
