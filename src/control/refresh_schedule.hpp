#pragma once

#include <functional>

#include "io/reactor.hpp"

namespace cql::detail {

/// Says when to act on events, and when to check the cluster without one.
class refresh_schedule {
public:
    refresh_schedule(io::reactor& loop, io::duration check_interval, std::function<void()> act,
                     std::function<void()> check);

    /// Has `act` called soon, once for all the events until then. The wait is counted from the first, so a
    /// steady flow cannot put it off; but it grows, up to a second, while the flow lasts.
    void on_event();
    /// Starts the checks.
    void start();
    /// Has the next checks come early, since the tables may show a change only some time after its first
    /// sign.
    void check_soon();
    void stop() noexcept;

private:
    void schedule_check();

    io::reactor& loop_;
    io::duration check_interval_;
    io::duration check_delay_;
    io::duration event_delay_{};
    io::timer act_;
    io::timer check_;
};

}  // namespace cql::detail
