#include "server/engine/terms/operand.hpp"

#include <algorithm>

#include "server/engine/terms/typed_term.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

bool is_written_as(const ast::term& literal, const type& of) noexcept {
    const std::size_t size = literal.items.size();
    switch (of.id()) {
        case type_id::list: return literal.is == kind::list;
        case type_id::vector: return literal.is == kind::list && size == of.dimension();
        case type_id::set: return literal.is == kind::set;
        case type_id::map: return literal.is == kind::map || (literal.is == kind::set && size == 0);
        case type_id::tuple: return literal.is == kind::tuple && size <= of.parameters().size();
        case type_id::udt: return literal.is == kind::user_type;
        default: return false;
    }
}

/// Cassandra takes one of any length; this server, only one byte.
bool is_blob_for_tinyint(const detail::scalar_literal& constant, const type& as) noexcept {
    return as.id() == type_id::tinyint && constant.is == detail::scalar_literal::kind::hex;
}

blob encode(const detail::scalar_literal& constant, const type& as) {
    return is_blob_for_tinyint(constant, as) ? detail::validated(as, constant.encode(type_id::blob))
                                             : constant.encode(as);
}

}  // namespace

bool suits(const detail::scalar_literal& constant, const type& as) noexcept {
    return constant.suits(as) || is_blob_for_tinyint(constant, as);
}

operand::operand(compilation& unit, const ast::term& term, std::string receiver, type of)
    : receiver_{std::move(receiver)}, type_{std::move(of)} {
    if (++unit.operands > ast::max_terms)
        reject_invalid("A statement may have at most {} terms", ast::max_terms);
    compile(unit, term, type_);
}

void operand::compile(compilation& unit, const ast::term& term, const type& hinted) {
    const auto check_assignable = [&](std::string_view name, const type& given) {
        if (is_assignable(given, hinted)) return;
        reject_invalid("Type error: cannot assign {} of type {} to {} of type {}", name, to_string(given),
                       receiver_, to_string(hinted));
    };
    if (term.is == kind::null) return;
    if (term.is == kind::tuple && term.items.size() == 1 && type_.id() != type_id::tuple) {
        return compile(unit, term.items.front(), hinted);
    }
    if (term.is == kind::hint) {
        const type narrower = resolve_hint(unit, term).type;
        check_assignable("a hinted term", narrower);
        return compile(unit, term.items.front(), narrower);
    }
    if (term.is == kind::marker) {
        marker_ = term.marker;
        std::vector<column>& markers = unit.signature.markers;
        markers.resize(std::max(markers.size(), term.marker + 1));
        markers[term.marker] = unit.describe(term.name.empty() ? receiver_ : term.name, type_);
    } else if (term.is == kind::constant) {
        if (!suits(term.constant, hinted)) {
            reject_invalid(R"(Invalid constant ({}) for "{}" of type {})", term.constant.text, receiver_,
                           to_string(hinted));
        }
        try {
            literal_ = encode(term.constant, type_);
        } catch (const error& problem) {
            reject_invalid(R"(Invalid constant ({}) for "{}" of type {}: {})", term.constant.text, receiver_,
                           to_string(type_), problem.what());
        }
    } else if (std::optional<typed_term> typed = compile_typed(unit, term)) {
        check_assignable(typed->name, typed->type);
        formula_ = std::move(typed->formula);
    } else {
        compile_items(unit, term);
    }
}

void operand::compile_items(compilation& unit, const ast::term& literal) {
    if (!is_written_as(literal, type_))
        reject_invalid("Invalid literal for {} of type {}", receiver_, to_string(type_));
    std::vector<operand> items;
    for (const ast::term* item : items_in_order(literal)) {
        if (item->is == kind::marker && is_collection(type_)) {
            reject_invalid(
                "Invalid literal for {}: bind variables are not supported inside collection literals",
                receiver_);
        }
        items.emplace_back(unit, *item, item_name(items.size()), detail::item_type(type_, items.size()));
    }
    const auto join = [of = type_](const std::vector<value>& values) {
        if (!detail::has_fields(of) && std::ranges::contains(values, value{})) {
            reject_invalid("null is not supported inside collections");
        }
        return detail::join_items(of, values);
    };
    if (std::ranges::none_of(items, [](const operand& item) { return item.marker_ || item.formula_; })) {
        std::vector<value> values;
        values.reserve(items.size());
        for (operand& item : items) values.push_back(std::move(item.literal_));
        literal_ = join(values);
        return;
    }
    formula_ = [join, items = std::move(items)](const scope& in) -> value {
        std::vector<value> values;
        values.reserve(items.size());
        for (const operand& item : items) values.push_back(item.evaluate(in));
        return join(values);
    };
}

/// The fields of a user type may be written in any order, and are null where they are left out.
std::vector<const ast::term*> operand::items_in_order(const ast::term& literal) const {
    static const ast::term null;
    const bool by_name = literal.is == kind::user_type;
    std::vector<const ast::term*> ordered(by_name ? type_.parameters().size() : literal.items.size(), &null);
    for (std::size_t i = 0; i < literal.items.size(); ++i) {
        ordered[by_name ? field_index(type_, literal.fields[i]) : i] = &literal.items[i];
    }
    return ordered;
}

std::string operand::item_name(std::size_t index) const {
    if (type_.id() == type_id::udt) return fmt::format("{}.{}", receiver_, type_.field_names()[index]);
    if (type_.id() == type_id::tuple) return fmt::format("{}[{}]", receiver_, index);
    return fmt::format("{}({})", type_.id() == type_id::map && index % 2 == 0 ? "key" : "value", receiver_);
}

value operand::evaluate(const scope& in) const {
    if (!marker_) return formula_ ? formula_(in) : literal_;
    if (is_unset(in)) reject_invalid("Invalid unset value for column {}", receiver_);
    const detail::cell bound = in.values[*marker_];
    return bound.is_null() ? std::nullopt : value{detail::validated(type_, bound.bytes())};
}

blob operand::require(const scope& in) const {
    value result = evaluate(in);
    if (!result) reject_invalid("Invalid null value for column {}", receiver_);
    return std::move(*result);
}

choices::choices(compilation& unit, ast::comparison is, const ast::term& term, const std::string& receiver,
                 const type& of) {
    if (is != ast::comparison::in) {
        operands_.emplace_back(unit, term, receiver, of);
    } else if (term.is == kind::marker) {
        operands_.emplace_back(unit, term, fmt::format("in({})", receiver), list_.emplace(type::list(of)));
    } else {
        for (const ast::term& item : term.items) operands_.emplace_back(unit, item, receiver, of);
    }
}

std::vector<value> choices::evaluate(const scope& in) const {
    if (list_) return items_of(*list_, operands_.front().require(in));
    std::vector<value> found;
    found.reserve(operands_.size());
    for (const operand& each : operands_) found.push_back(each.evaluate(in));
    return found;
}

std::optional<operand> option_operand(compilation& unit, const std::optional<ast::term>& term,
                                      std::string name, type of) {
    if (!term) return std::nullopt;
    return operand{unit, *term, std::move(name), std::move(of)};
}

}  // namespace cql::server
