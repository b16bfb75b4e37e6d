#pragma once

#include <cstddef>

#include <cql/options.hpp>

namespace cql::detail {

inline constexpr std::size_t max_keyspace_size = 255;

/// What is wrong with a request's options, or null.
[[nodiscard]] const char* find_problem(const rare_option_values& options) noexcept;
[[nodiscard]] inline const char* find_problem(const option_values& options) noexcept {
    if (options.timeout && options.timeout->count() <= 0) return "the timeout must be above zero";
    if (options.page_size && *options.page_size <= 0) return "the page size must be above zero";
    if (options.serial_consistency && !is_serial(*options.serial_consistency)) {
        return "the serial consistency must be serial or local_serial";
    }
    if (options.timestamp && options.timestamp->time_since_epoch().count() < 0)
        return "the timestamp of a write cannot be before 1970";
    return options.rare ? find_problem(*options.rare) : nullptr;
}

}  // namespace cql::detail
