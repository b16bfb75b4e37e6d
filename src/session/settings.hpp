#pragma once

#include <optional>
#include <vector>

#include <cql/config.hpp>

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

}  // namespace cql::detail
