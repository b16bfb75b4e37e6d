#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "io/timer.hpp"

namespace cql::io::sim {

/// Virtual time, and what is to happen in it. Events of one instant run in the order that they were added.
class event_queue {
public:
    using ticket = std::pair<instant, std::uint64_t>;

    /// Not zero, so that code which takes a default `instant` for the distant past is right.
    static constexpr instant start{std::chrono::hours{24}};

    [[nodiscard]] instant now() const noexcept { return now_; }
    [[nodiscard]] bool empty() const noexcept { return events_.empty(); }

    /// An event that is due in the past is due now.
    ticket add(instant due, std::function<void()> action);
    /// Does nothing if the event has run.
    void cancel(const ticket& event) { events_.erase(event); }

    /// Runs the next event, if it is due by `limit`. Otherwise moves the clock to `limit` and returns false.
    bool run_next(instant limit);
    /// Drops every event.
    void clear() noexcept;

private:
    instant now_ = start;
    std::uint64_t added_ = 0;
    std::map<ticket, std::function<void()>> events_;
};

}  // namespace cql::io::sim
