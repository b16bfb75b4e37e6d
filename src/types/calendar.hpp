#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <cql/codec.hpp>

/// Timestamps as text. Dates and times of day, whose declarations are public, share the source file.
namespace cql::detail {

/// From `yyyy-mm-dd[ HH:MM[:SS[.fff]]][zone]`, where a `T` may stand for the space. The zone is `Z`, `UTC`,
/// `GMT` or an offset such as `+01:00`, and UTC if left out.
[[nodiscard]] std::optional<timestamp> parse_timestamp(std::string_view text) noexcept;

/// Such as `2024-02-29T12:00:00.250Z`. Empty outside the years 1 to 9999, which CQL writes as numbers.
[[nodiscard]] std::optional<std::string> spell_timestamp(timestamp at);

}  // namespace cql::detail
