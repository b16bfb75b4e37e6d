#include "server/engine/operand.hpp"

#include <algorithm>

#include "server/engine/literals.hpp"
#include "server/rejection.hpp"

namespace cql::server {

operand::operand(compilation& unit, const ast::term& term, std::string receiver, type of)
    : receiver_{std::move(receiver)}, type_{std::move(of)} {
    if (term.is != ast::term::kind::marker) {
        literal_ = encode_literal(term, type_, receiver_);
        return;
    }
    marker_ = term.marker;
    std::vector<column>& markers = unit.signature.markers;
    markers.resize(std::max(markers.size(), term.marker + 1));
    markers[term.marker] = unit.describe(term.text.empty() ? receiver_ : term.text, type_);
}

value operand::evaluate(bound_values values) const {
    if (!marker_) return literal_;
    if (is_unset(values)) reject_invalid("Invalid unset value for column {}", receiver_);
    const detail::cell bound = values[*marker_];
    return bound.is_null() ? std::nullopt : value{validated(type_, bound.bytes())};
}

blob operand::require(bound_values values) const {
    value result = evaluate(values);
    if (!result) reject_invalid("Invalid null value for column {}", receiver_);
    return std::move(*result);
}

void set_key_markers(signature& of, std::span<const operand* const> parts) {
    if (!std::ranges::all_of(parts, [](const operand* part) { return part && part->marker(); })) return;
    for (const operand* part : parts) of.key_markers.push_back(static_cast<std::uint16_t>(*part->marker()));
}

}  // namespace cql::server
