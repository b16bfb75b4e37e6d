#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cql::detail {

/// In the largest unit that keeps it whole, such as `12s` or `1500ms`.
[[nodiscard]] std::string format_duration(std::chrono::nanoseconds span);

/// A whole number and one of the units ns, us, ms, s, m and h. Empty if it is anything else, or too long.
[[nodiscard]] std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text);

}  // namespace cql::detail
