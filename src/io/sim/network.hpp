#pragma once

#include <memory>

#include "io/sim/loop.hpp"

/// TCP in memory: bytes arrive in order, in pieces and after delays that the seed chooses, and a sender
/// may be only so far ahead of its reader.
namespace cql::io::sim {

/// As `reactor::connect` and `reactor::listen`.
[[nodiscard]] std::unique_ptr<stream> open_stream(loop& owner, const endpoint& peer,
                                                  std::uint16_t source_port, stream_listener& listener);
[[nodiscard]] std::unique_ptr<acceptor> open_acceptor(loop& owner, endpoint local,
                                                      reactor::accept_handler on_accept);

}  // namespace cql::io::sim
