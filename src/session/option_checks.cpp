#include "session/option_checks.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace cql::detail {

const char* find_problem(const rare_option_values& options) noexcept {
    if (options.now && !std::in_range<std::uint32_t>(options.now->time_since_epoch().count())) {
        return "now_in_seconds must lie between 1970 and 2106";
    }
    if (options.keyspace && (options.keyspace->empty() || options.keyspace->size() > max_keyspace_size)) {
        return "the name of a keyspace must have from 1 to 255 bytes";
    }
    const auto name_is_too_long = [](const auto& entry) { return entry.first.size() > UINT16_MAX; };
    if (const auto& entries = options.custom_payload;
        entries && (entries->size() > UINT16_MAX || std::ranges::any_of(*entries, name_is_too_long))) {
        return "a custom payload can have 65,535 entries, with names of up to 65,535 bytes";
    }
    return options.retry && !*options.retry ? "the retry policy is empty" : nullptr;
}

}  // namespace cql::detail
