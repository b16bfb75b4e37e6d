#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/engine/plan.hpp"

namespace cql::server {

/// What happens to one traced request, on its way to `system_traces`.
class trace {
public:
    using clock = std::function<std::chrono::system_clock::time_point()>;

    /// Starts the clock. `request` is a summary, such as "Execute CQL3 query".
    trace(database& db, std::size_t coordinator, std::string request, clock now);

    [[nodiscard]] const uuid& id() const noexcept { return id_; }

    void set_parameter(std::string name, std::string text) { parameters_[std::move(name)] = std::move(text); }
    /// Adds an event on the coordinator.
    void note(std::string activity) { note_on(coordinator_, std::move(activity)); }
    /// Adds the events of `activity` on each replica of `position` that is up.
    void note_on_replicas(const keyspace& space, const token& position, const std::string& activity);

    /// Stops the clock, and writes the session and its events.
    void save();

private:
    struct event {
        std::string activity;
        std::size_t node;
        std::chrono::microseconds elapsed;
    };

    void note_on(std::size_t node, std::string activity);
    /// Always more than the last time, even in virtual time, so that the events keep their order.
    std::chrono::microseconds elapsed();

    database& db_;
    std::size_t coordinator_;
    std::string request_;
    clock now_;
    std::chrono::system_clock::time_point started_at_;
    std::chrono::microseconds elapsed_{};
    uuid id_;
    std::map<std::string, std::string> parameters_;
    std::vector<event> events_;
};

}  // namespace cql::server
