#pragma once

#include <memory>

#include "io/reactor.hpp"

namespace cql::io {

/// Gives each loop a thread of its own, running Boost.Asio. It sleeps only after `busy_poll` without work.
[[nodiscard]] std::shared_ptr<runtime> make_asio_runtime(duration busy_poll = {});

}  // namespace cql::io
