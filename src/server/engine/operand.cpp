#include "server/engine/operand.hpp"

#include <algorithm>

#include "server/engine/literals.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

bool is_literal_of(const ast::term& collection, type_id id) noexcept {
    if (collection.is == kind::list) return id == type_id::list;
    if (collection.is == kind::map) return id == type_id::map;
    return id == type_id::set || (id == type_id::map && collection.items.empty());
}

}  // namespace

operand::operand(compilation& unit, const ast::term& term, std::string receiver, type of)
    : receiver_{std::move(receiver)}, type_{std::move(of)} {
    switch (term.is) {
        case kind::null: break;
        case kind::marker: {
            marker_ = term.marker;
            std::vector<column>& markers = unit.signature.markers;
            markers.resize(std::max(markers.size(), term.marker + 1));
            markers[term.marker] = unit.describe(term.text.empty() ? receiver_ : term.text, type_);
            break;
        }
        case kind::list:
        case kind::set:
        case kind::map: compile_items(unit, term); break;
        default: constant_ = encode_constant(term, type_, receiver_);
    }
}

void operand::compile_items(compilation& unit, const ast::term& collection) {
    if (!is_literal_of(collection, type_.id())) {
        const char* const shape = collection.is == kind::list  ? "list"
                                  : collection.is == kind::map ? "map"
                                                               : "set";
        reject_invalid("Invalid {} literal for {} of type {}", shape, receiver_, to_string(type_));
    }
    items_.emplace();
    for (std::size_t i = 0; i < collection.items.size(); ++i) {
        const bool is_key = type_.id() == type_id::map && i % 2 == 0;
        items_->emplace_back(unit, collection.items[i],
                             fmt::format("{}({})", is_key ? "key" : "value", receiver_), item_type(type_, i));
    }
}

value operand::evaluate(bound_values values) const {
    if (marker_) {
        if (is_unset(values)) reject_invalid("Invalid unset value for column {}", receiver_);
        const detail::cell bound = values[*marker_];
        return bound.is_null() ? std::nullopt : value{validated(type_, bound.bytes())};
    }
    if (!items_) return constant_;
    std::vector<blob> items;
    for (const operand& item : *items_) items.push_back(item.require(values));
    return encode_collection(type_, items);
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
