#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cql::server {

/// Milliseconds since 1970, from a number of them or from `yyyy-mm-dd[ HH:MM[:SS[.fff]]][zone]`. A `T` may
/// stand for the space. The zone is `Z`, `UTC`, `GMT` or an offset such as `+01:00`, and UTC if left out.
[[nodiscard]] std::optional<std::int64_t> parse_timestamp(std::string_view text);

}  // namespace cql::server
