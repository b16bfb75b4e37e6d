#pragma once

#include <string>
#include <string_view>

#include "server/cluster.hpp"

namespace cql::programs {

/// Carries out a line such as `stop 2`, and gives the line to answer with: `ok`, or `error: ` and the reason.
[[nodiscard]] std::string obey(server::cluster& nodes, std::string_view line);

/// `routed=N misrouted=M`.
[[nodiscard]] std::string routing_line(const server::cluster& nodes);

}  // namespace cql::programs
