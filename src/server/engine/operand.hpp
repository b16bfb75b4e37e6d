#pragma once

#include <optional>
#include <string>

#include "server/engine/compiler.hpp"

namespace cql::server {

/// A term that has been checked against the type it must have, and gives its value for each request.
class operand {
public:
    /// Enters a marker in the signature. `receiver` names it, and the place in errors.
    operand(compilation& unit, const ast::term& term, std::string receiver, type of);

    /// Its index, if it is a marker.
    [[nodiscard]] std::optional<std::size_t> marker() const noexcept { return marker_; }
    [[nodiscard]] bool is_unset(bound_values values) const noexcept {
        return marker_ && values[*marker_].size == detail::cell::unset_size;
    }

    /// Throws `errc::invalid_query` if it is unset, or if what was bound is not of its type.
    [[nodiscard]] value evaluate(bound_values values) const;
    /// The same where null is an error too.
    [[nodiscard]] blob require(bound_values values) const;

private:
    std::string receiver_;
    type type_;
    std::optional<std::size_t> marker_;
    value literal_;
};

/// The number in a term for an option such as `LIMIT`; empty if there is no term or its marker is unset.
template <std::integral T>
[[nodiscard]] std::optional<T> integer_option(const std::optional<operand>& term, bound_values values) {
    if (!term || term->is_unset(values)) return std::nullopt;
    const blob bytes = term->require(values);
    return bytes.empty() ? 0 : detail::load_big_endian<T>(bytes.data());
}

/// Tells clients how to route, if each of the partition key's `parts` is there and is a marker.
void set_key_markers(signature& of, std::span<const operand* const> parts);

}  // namespace cql::server
