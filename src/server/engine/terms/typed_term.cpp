#include "server/engine/terms/typed_term.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/engine/terms/functions.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

typed_term require_typed(compilation& unit, const ast::term& term) {
    std::optional<typed_term> typed = compile_typed(unit, term);
    if (!typed) reject_invalid("Only a column or a function has fields or elements to select");
    return std::move(*typed);
}

std::string spell_untyped(const ast::term& term) {
    if (term.is != kind::constant) return term.is == kind::null ? "NULL" : "?";
    const bool is_text = term.constant.is == detail::scalar_literal::kind::string;
    return is_text ? fmt::format("'{}'", term.constant.text) : term.constant.text;
}

typed_term column_term(const table_column& column) {
    return {column.name, column.type,
            [column](const scope& in) { return in.row ? in.row->read(column) : std::nullopt; }};
}

/// `writetime()` or `ttl()`.
typed_term cell_term(compilation& unit, const ast::term& call) {
    if (call.items.size() == 1 && (call.items[0].is == kind::element || call.items[0].is == kind::field))
        not_implemented(call.name + "() of an element or field");
    if (call.items.size() != 1 || call.items[0].is != kind::column) {
        reject_invalid("The function {} takes one column, and only in a selector", call.name);
    }
    const table_column& column = unit.opened().column(call.items[0].name);
    if (column.is_key())
        reject_invalid("Cannot use selection function {} on PRIMARY KEY part {}", call.name, column.name);
    if (column.multi_cell) not_implemented(call.name + "() of a column that is not frozen");
    const bool is_ttl = call.name == "ttl";
    return {fmt::format("{}({})", call.name, column.name), is_ttl ? type_id::int_ : type_id::bigint,
            [column, is_ttl](const scope& in) -> value {
                const row* const holder = in.row ? in.row->row_of(column) : nullptr;
                const stored_cell* const cell = holder ? holder->live_cell(column, in.row->now) : nullptr;
                if (!cell || (is_ttl && cell->life.expires_at == lifetime::forever)) return std::nullopt;
                if (!is_ttl) return encode_integer(cell->life.written_at);
                return encode_integer(static_cast<std::int32_t>(cell->life.expires_at - in.row->now));
            }};
}

/// Of `overloads`, those that take the arguments; only those that take them as they are, if there are any.
std::vector<function> best_overloads(std::vector<function> overloads, const ast::term& call,
                                     std::span<const std::optional<typed_term>> typed) {
    const auto misfits = [&](bool exactly, const function& each) {
        if (each.parameters.size() != typed.size()) return true;
        for (std::size_t i = 0; i < typed.size(); ++i) {
            const type& wanted = each.parameters[i];
            const ast::term& given = call.items[i];
            const bool fits =
                typed[i] ? typed[i]->type == wanted || (!exactly && is_assignable(typed[i]->type, wanted))
                         : !exactly && (given.is != kind::constant || suits(given.constant, wanted));
            if (!fits) return true;
        }
        return false;
    };
    const bool has_exact = !std::ranges::all_of(overloads, std::bind_front(misfits, true));
    std::erase_if(overloads, std::bind_front(misfits, has_exact));
    return overloads;
}

typed_term call_term(compilation& unit, const ast::term& call) {
    if (call.name == "writetime" || call.name == "ttl") return cell_term(unit, call);
    std::vector<function> overloads = functions_named(call.name, unit.opened());
    std::vector<std::optional<typed_term>> typed;
    typed.reserve(call.items.size());
    for (const ast::term& item : call.items) typed.push_back(compile_typed(unit, item));
    overloads = best_overloads(std::move(overloads), call, typed);
    if (overloads.size() != 1) {
        reject_invalid("{} call to function system.{}: {} of its type signatures match",
                       overloads.empty() ? "Invalid" : "Ambiguous", call.name,
                       overloads.empty() ? "none" : "several");
    }
    const function& chosen = overloads.front();
    std::vector<operand::formula> arguments;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < typed.size(); ++i) {
        names.push_back(typed[i] ? typed[i]->name : spell_untyped(call.items[i]));
        const std::string receiver = fmt::format("arg{}(system.{})", i, call.name);
        const ast::term& item = call.items[i];
        const bool is_hinted_value =
            item.is == kind::hint && (item.items[0].is == kind::constant || item.items[0].is == kind::marker);
        arguments.push_back(
            typed[i] && !is_hinted_value
                ? std::move(typed[i]->formula)
                : std::bind_front(&operand::evaluate, operand{unit, item, receiver, chosen.parameters[i]}));
    }
    return {fmt::format("system.{}({})", call.name, detail::join(names, std::identity{})), chosen.result,
            [arguments = std::move(arguments), body = chosen.body](const scope& in) -> value {
                std::vector<blob> given;
                for (const operand::formula& argument : arguments) {
                    value next = argument(in);
                    if (!next) return std::nullopt;
                    given.push_back(std::move(*next));
                }
                return body(in, given);
            }};
}

typed_term hinted_term(compilation& unit, const ast::term& hint) {
    const type of = resolve_hint(unit, hint).type;
    const ast::term& item = hint.items.front();
    const std::string name =
        fmt::format("({}){}", to_string(of), item.is == kind::column ? item.name : spell_untyped(item));
    return {name, of, std::bind_front(&operand::evaluate, operand{unit, item, "[selection]", of})};
}

typed_term field_term(compilation& unit, const ast::term& picking) {
    typed_term whole = require_typed(unit, picking.items.front());
    const std::size_t index = field_index(whole.type, picking.name);
    typed_term part{fmt::format("{}.{}", whole.name, picking.name), whole.type.parameters()[index]};
    part.formula = [whole = std::move(whole), index](const scope& in) {
        return field_of(whole.type, whole.formula(in), index);
    };
    return part;
}

typed_term element_term(compilation& unit, const ast::term& picking) {
    typed_term whole = require_typed(unit, picking.items.front());
    if (whole.type.id() != type_id::map && whole.type.id() != type_id::set) {
        reject_invalid("Element selection is only allowed on sets and maps, but {} is of type {}", whole.name,
                       to_string(whole.type));
    }
    operand wanted{unit, picking.items.back(), fmt::format("key({})", whole.name),
                   whole.type.parameters().front()};
    typed_term part{fmt::format("{}[{}]", whole.name, spell_untyped(picking.items.back())),
                    whole.type.parameters().back()};
    part.formula = [whole = std::move(whole), wanted = std::move(wanted)](const scope& in) {
        return element_of(whole.type, whole.formula(in), wanted.require(in));
    };
    return part;
}

}  // namespace

std::optional<typed_term> compile_typed(compilation& unit, const ast::term& term) {
    switch (term.is) {
        case kind::column: return column_term(unit.opened().column(term.name));
        case kind::call: return call_term(unit, term);
        case kind::hint: return hinted_term(unit, term);
        case kind::field: return field_term(unit, term);
        case kind::element: return element_term(unit, term);
        default: return std::nullopt;
    }
}

resolved_type resolve_hint(const compilation& unit, const ast::term& hint) {
    return resolve_type(unit.db.keyspace_named(unit.opened().keyspace()), hint.hinted.value());
}

bool is_assignable(const type& from, const type& to) noexcept {
    using enum type_id;
    const type_id given = from.id();
    switch (to.id()) {
        case blob: return true;
        case text: return given == text || given == ascii;
        case uuid: return given == uuid || given == timeuuid;
        case bigint:
        case timestamp: return given == bigint || given == timestamp;
        case varint: return given == varint || given == int_ || given == bigint || given == timestamp;
        case date: return given == date || given == int_;
        case time: return given == time || given == bigint;
        default: return from == to;
    }
}

std::size_t field_index(const type& of, std::string_view field) {
    const auto names = of.field_names();
    const auto found = std::ranges::find(names, field);
    if (found == names.end())
        reject_invalid("Unknown field '{}' in a value of type {}", field, to_string(of));
    return static_cast<std::size_t>(found - names.begin());
}

value element_of(const type& collection, const value& whole, bytes_view wanted) {
    const std::vector<value> items = items_of(collection, whole);
    if (collection.id() == type_id::list) {
        const auto index = decode_integer<std::uint32_t>(wanted);
        return index < items.size() ? items[index] : std::nullopt;
    }
    const std::size_t step = collection.parameters().size();
    for (std::size_t i = 0; i < items.size(); i += step) {
        if (same(collection.parameters().front(), *items[i], wanted)) return items[i + step - 1];
    }
    return std::nullopt;
}

value field_of(const type& user_type, const value& whole, std::size_t index) {
    return whole ? items_of(user_type, whole).at(index) : std::nullopt;
}

}  // namespace cql::server
