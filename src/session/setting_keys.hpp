#pragma once

#include <span>
#include <string>
#include <string_view>

#include <cql/config.hpp>

namespace cql::detail {

/// A setting as a connection string has it.
struct setting_key {
    std::string_view name;
    /// Sets it from `text`, or returns what it expected.
    const char* (*parse)(settings& values, std::string_view text);
    std::string (*spell)(const settings& values);

    /// If so, `parse` and `spell` must be given settings with TLS.
    [[nodiscard]] bool needs_tls() const noexcept { return name.starts_with("tls_"); }
};

[[nodiscard]] std::span<const setting_key> setting_keys() noexcept;

}  // namespace cql::detail
