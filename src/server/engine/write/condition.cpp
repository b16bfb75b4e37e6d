#include "server/engine/write/condition.hpp"

#include <algorithm>

#include "server/engine/terms/typed_term.hpp"
#include "server/rejection.hpp"

namespace cql::server {

condition::condition(compilation& unit, const ast::condition& written)
    : column_{unit.opened().column(written.subject.column)},
      is_{written.is},
      subject_{column_.type},
      values_{compile(unit, written)} {}

choices condition::compile(compilation& unit, const ast::condition& written) {
    const type& whole = column_.type;
    if (column_.is_key()) reject_invalid("PRIMARY KEY column '{}' cannot have IF conditions", column_.name);
    if (whole.id() == type_id::counter) reject_invalid("Conditions on counters are not supported");
    std::string name = column_.name;
    if (written.subject.element) {
        const bool is_list = whole.id() == type_id::list;
        if (!is_list && whole.id() != type_id::map) {
            reject_invalid("Invalid element access syntax for column {} of type {}", name, spell(column_));
        }
        element_.emplace(unit, *written.subject.element, fmt::format("{}({})", is_list ? "idx" : "key", name),
                         is_list ? type_id::int_ : whole.parameters().front());
        subject_ = whole.parameters().back();
        name = fmt::format("value({})", name);
    } else if (written.subject.field) {
        field_ = field_index(whole, *written.subject.field);
        subject_ = whole.parameters()[*field_];
        name += "." + *written.subject.field;
    }
    return compile_compared(unit, name, subject_, is_, written.value);
}

bool condition::holds(const scope& in, const row* current) const {
    const value actual = read(in, current);
    return std::ranges::any_of(values_.evaluate(in),
                               [&](const value& wanted) { return accepts(actual, wanted); });
}

value condition::read(const scope& in, const row* current) const {
    value whole = current ? current->read(column_, in.call.seconds()) : std::nullopt;
    if (field_) return field_of(column_.type, whole, *field_);
    if (!element_) return whole;
    const blob wanted = element_->require(in);
    if (column_.type.id() == type_id::list && decode_integer<std::int32_t>(wanted) < 0) {
        reject_invalid("Invalid negative list index {}", decode_integer<std::int32_t>(wanted));
    }
    return element_of(column_.type, whole, wanted);
}

bool condition::accepts(const value& actual, value wanted) const {
    // A column of many cells that has none is null.
    const bool is_of_cells = column_.multi_cell && !element_ && !field_ && !looks_inside(is_);
    if (is_of_cells && is_collection(subject_) && items_of(subject_, wanted).empty()) wanted.reset();
    if (!wanted && (is_range(is_) || looks_inside(is_))) reject_invalid("Invalid comparison with null");
    if (!wanted || !actual) return (!wanted && !actual) != (is_ == comparison::unequal);
    return satisfies(subject_, *actual, is_, *wanted);
}

}  // namespace cql::server
