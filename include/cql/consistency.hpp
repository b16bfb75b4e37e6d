#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

#include <cql/wire.hpp>

namespace cql {

/// How many replicas must answer. The values are the protocol's.
enum class consistency : std::uint16_t {
    any = 0,
    one = 1,
    two = 2,
    three = 3,
    quorum = 4,
    all = 5,
    local_quorum = 6,
    each_quorum = 7,
    serial = 8,
    local_serial = 9,
    local_one = 10,
};

[[nodiscard]] constexpr bool is_serial(consistency level) noexcept {
    return level == consistency::serial || level == consistency::local_serial;
}

/// The server's spelling, such as `LOCAL_QUORUM`.
[[nodiscard]] std::string_view to_string(consistency level) noexcept;
std::ostream& operator<<(std::ostream& out, consistency level);

}  // namespace cql
