#include "base/durations.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace cql::detail {
namespace {

using namespace std::chrono_literals;

struct unit {
    std::string_view name;
    std::chrono::nanoseconds size;
};

constexpr auto units =
    std::to_array<unit>({{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}});

}  // namespace

std::string format_duration(std::chrono::nanoseconds span) {
    const unit& fitting =
        *std::ranges::find_if(units, [&](const unit& each) { return span % each.size == 0ns; });
    return std::to_string(span / fitting.size).append(fitting.name);
}

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto count = parse_integer<std::int64_t>(text.substr(0, digits));
    for (const unit& each : units) {
        if (count && equals_ignoring_case(trim(text.substr(digits)), each.name) &&
            *count <= std::chrono::nanoseconds::max() / each.size) {
            return *count * each.size;
        }
    }
    return std::nullopt;
}

}  // namespace cql::detail
