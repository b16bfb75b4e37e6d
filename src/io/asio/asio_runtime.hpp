#pragma once

#include <memory>

#include "io/reactor.hpp"

namespace cql::io {

/// Gives each loop a thread of its own, running Boost.Asio.
[[nodiscard]] std::shared_ptr<runtime> make_asio_runtime();

}  // namespace cql::io
