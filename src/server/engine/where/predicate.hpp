#pragma once

#include "server/engine/terms/operand.hpp"

/// What WHERE and IF have in common.
namespace cql::server {

using ast::comparison;

[[nodiscard]] constexpr bool is_range(comparison is) noexcept {
    return is >= comparison::less && is <= comparison::at_least;
}
[[nodiscard]] constexpr bool is_lower_bound(comparison is) noexcept {
    return is == comparison::greater || is == comparison::at_least;
}
[[nodiscard]] constexpr bool is_inclusive(comparison is) noexcept {
    return is == comparison::at_most || is == comparison::at_least;
}
[[nodiscard]] constexpr bool looks_inside(comparison is) noexcept { return is >= comparison::contains; }

/// Whether two values in that `order` pass a comparison that does not look inside. IN is taken for equality.
[[nodiscard]] constexpr bool satisfies(std::weak_ordering order, comparison is) noexcept {
    if (!is_range(is)) return std::is_eq(order) != (is == comparison::unequal);
    return std::is_eq(order) ? is_inclusive(is) : std::is_gt(order) == is_lower_bound(is);
}

/// Compiles the right side of a comparison with `name`, of type `subject`. Throws `errc::invalid_query` if
/// that type has no such comparison.
[[nodiscard]] choices compile_compared(compilation& unit, const std::string& name, const type& subject,
                                       comparison is, const ast::term& term);

/// Whether `actual`, of type `subject`, stands in that relation to `wanted`.
[[nodiscard]] bool satisfies(const type& subject, const blob& actual, comparison is, bytes_view wanted);

}  // namespace cql::server
