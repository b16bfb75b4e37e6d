#pragma once

#include <cql/error.hpp>

namespace cql::detail {

/// Whether it says that the cluster or the session was given too much.
[[nodiscard]] bool signals_overload(const error& cause) noexcept;
/// Whether the same request may well succeed later.
[[nodiscard]] bool is_transient(const error& cause) noexcept;

}  // namespace cql::detail
