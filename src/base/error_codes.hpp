#pragma once

#include <cstdint>
#include <utility>

#include <cql/error.hpp>

namespace cql::detail {

[[nodiscard]] inline errc errc_of(const error& failure) noexcept {
    return static_cast<errc>(failure.code().value());
}

/// The protocol's number for an error that servers send.
[[nodiscard]] constexpr std::int32_t to_wire_code(errc code) noexcept {
    return std::to_underlying(code) - std::to_underlying(errc::server_error);
}

/// The reverse, for any number. The result need not be one of the enumerators.
[[nodiscard]] constexpr errc from_wire_code(std::int32_t code) noexcept {
    return static_cast<errc>(static_cast<std::uint32_t>(code) +
                             static_cast<std::uint32_t>(errc::server_error));
}

}  // namespace cql::detail
