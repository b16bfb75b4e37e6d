#pragma once

#include <optional>
#include <vector>

#include <cql/config.hpp>
#include <cql/options.hpp>

#include "connection/connection.hpp"
#include "control/candidate_list.hpp"

namespace cql::detail {

/// `given` with the default policies and runtime filled in. Throws `errc::bad_config`.
[[nodiscard]] settings complete_settings(settings given);

/// Throws `errc::bad_config`.
[[nodiscard]] std::vector<contact_point> parse_contact_points(const std::vector<std::string>& hosts);

/// Reads the TLS files, and throws `errc::bad_config` if they are of no use.
[[nodiscard]] connection_settings connection_settings_of(const settings& values,
                                                         const std::vector<contact_point>& contacts);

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
