#pragma once

#include <cstdint>

namespace cql {

/// The version of the native protocol.
enum class protocol_version : std::uint8_t { v3 = 3, v4 = 4, v5 = 5 };

/// How messages are compressed. Protocol v5 has no Snappy.
enum class compression : std::uint8_t { none, lz4, snappy };

}  // namespace cql
