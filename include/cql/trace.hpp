#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include <cql/detail/chrono.hpp>
#include <cql/inet.hpp>
#include <cql/uuid.hpp>

namespace cql {

struct trace_event {
    std::string activity;
    inet source;  ///< The node that did it.
    std::string thread;
    std::chrono::sys_time<std::chrono::microseconds> time;  ///< By that node's clock.
    std::chrono::microseconds source_elapsed{};             ///< Since that node began its part.
};

/// What the cluster recorded of one request.
struct trace {
    uuid id;
    std::string request;  ///< Its kind, such as `Execute CQL3 query`.
    inet coordinator;
    std::map<std::string, std::string> parameters;
    std::chrono::sys_time<std::chrono::milliseconds> started_at;
    std::chrono::microseconds duration{};
    std::vector<trace_event> events;  ///< In order of time.
};

/// A waterfall: a line for each event, with a bar for the time since that node's previous one.
[[nodiscard]] std::string to_string(const trace& recorded);
std::ostream& operator<<(std::ostream& out, const trace& recorded);

}  // namespace cql
