#include "server/engine/write/operation.hpp"

#include <set>

#include "server/engine/terms/typed_term.hpp"
#include "server/rejection.hpp"

namespace cql::server {

using cell_kind = cell_write::kind;

operation::operation(compilation& unit, const ast::operation& written)
    : column_{unit.opened().column(written.target.column)}, is_{written.is}, value_type_{column_.type} {
    const ast::column_part& target = written.target;
    if (column_.is_key()) {
        reject_invalid("PRIMARY KEY part {} found in {}", column_.name,
                       is_ == kind::erase ? "a deletion" : "SET part");
    }
    if ((target.element || target.field) && !column_.multi_cell) {
        reject_invalid("Invalid operation on a part of column {} of type {}", column_.name, spell(column_));
    }
    std::string receiver = column_.name;
    if (target.element) {
        value_type_ = compile_element(unit, *target.element);
        receiver = fmt::format("value({})", receiver);
    } else if (target.field) {
        field_ = field_index(column_.type, *target.field);
        value_type_ = column_.type.parameters()[*field_];
        receiver += "." + *target.field;
    } else {
        value_type_ = check_whole();
    }
    if (written.value.is == ast::term::kind::hint && !element_ && !field_ && is_collection(value_type_) &&
        resolve_hint(unit, written.value).multi_cell != (column_.multi_cell && value_type_ == column_.type)) {
        reject_invalid("The hint is not the type of {}, which is {}", column_.name, spell(column_));
    }
    if (is_ != kind::erase) value_.emplace(unit, written.value, std::move(receiver), value_type_);
}

type operation::check_whole() const {
    const type& of = column_.type;
    const bool is_counter = of.id() == type_id::counter;
    if (is_ == kind::set && is_counter) {
        reject_invalid(
            "Cannot set the value of counter column {} (counters can only be incremented/decremented, not "
            "set)",
            column_.name);
    }
    if (is_ == kind::set || is_ == kind::erase) return of;
    const bool is_open = column_.multi_cell && is_collection(of);
    if (is_ == kind::prepend ? !is_open || of.id() != type_id::list : !is_open && !is_counter) {
        reject_invalid("Invalid operation for column {} of type {}", column_.name, spell(column_));
    }
    return is_ == kind::subtract && of.id() == type_id::map ? type::set(of.parameters().front()) : of;
}

type operation::compile_element(compilation& unit, const ast::term& element) {
    const type& of = column_.type;
    if (!is_collection(of) || (of.id() == type_id::set && is_ != kind::erase)) {
        reject_invalid("Invalid operation on an element of column {} of type {}", column_.name,
                       spell(column_));
    }
    const bool is_list = of.id() == type_id::list;
    element_.emplace(unit, element,
                     fmt::format("{}({})",
                                 is_list                   ? "idx"
                                 : of.id() == type_id::map ? "key"
                                                           : "value",
                                 column_.name),
                     is_list ? type_id::int_ : of.parameters().front());
    return of.parameters().back();
}

bool operation::reads() const noexcept {
    return column_.type.id() == type_id::list && (element_ || is_ == kind::subtract);
}

void operation::add_writes(std::vector<cell_write>& out, const scope& in, const row* current,
                           lifetime life) const {
    if (element_ || field_) return write_part(out, in, current, life);
    if (value_ && value_->is_unset(in)) return;
    value content = value_ ? value_->evaluate(in) : std::nullopt;
    if (is_ == kind::erase) {
        return out.push_back({&column_,
                              column_.multi_cell ? cell_kind::clear : cell_kind::whole,
                              {.life = {life.written_at}}});
    }
    if (column_.type.id() == type_id::counter) return increment(out, content, life);
    std::int64_t& last_place = in.db.last_list_place;
    switch (is_) {
        case kind::add: return add_items(out, column_, content, life, last_place);
        case kind::subtract: return subtract(out, in, current, content, life);
        case kind::prepend: {
            last_place += std::ssize(items_of(column_.type, content));
            std::int64_t before_all = -last_place - 1;
            return add_items(out, column_, content, life, before_all);
        }
        default: return overwrite(out, column_, std::move(content), life, last_place);
    }
}

void operation::write_part(std::vector<cell_write>& out, const scope& in, const row* current,
                           lifetime life) const {
    const bool is_list = column_.type.id() == type_id::list;
    if (is_list && is_ == kind::erase && element_->is_unset(in)) return;
    blob path = field_    ? encode_integer(*field_)
                : is_list ? place_in_list(in, list_after(out, in, current))
                          : element_->require(in);
    if (value_ && value_->is_unset(in)) return;
    value content = value_ ? value_->evaluate(in) : std::nullopt;
    if (!content) life.expires_at = lifetime::forever;
    out.push_back({&column_, cell_kind::element, {std::move(content), life}, std::move(path)});
}

/// As in Cassandra, an edit of a list sees those that come before it in its statement.
row operation::list_after(std::span<const cell_write> earlier, const scope& in, const row* current) const {
    row edited;
    if (current) {
        for (const element* each : current->live_elements(column_, in.call.seconds()))
            edited.write({&column_, cell_kind::element, each->second, each->first}, never);
    }
    for (const cell_write& each : earlier) {
        if (each.column->position == column_.position) edited.write(each, never);
    }
    return edited;
}

blob operation::place_in_list(const scope& in, const row& current) const {
    const auto index = decode_integer<std::int32_t>(element_->require(in));
    const auto items = current.live_elements(column_, in.call.seconds());
    if (items.empty())
        reject_invalid("Attempted to change an element of the list {}, which is null", column_.name);
    if (index < 0 || index >= std::ssize(items)) {
        reject_invalid("List index {} out of bound, list has size {}", index, items.size());
    }
    return items[static_cast<std::size_t>(index)]->first;
}

void operation::subtract(std::vector<cell_write>& out, const scope& in, const row* current,
                         const value& content, lifetime life) const {
    const auto erase = [&](const blob& path) {
        out.push_back({&column_, cell_kind::element, {.life = {life.written_at}}, path});
    };
    const std::vector<value> unwanted = items_of(value_type_, content);
    if (column_.type.id() != type_id::list) {
        for (const value& path : unwanted) erase(*path);
    } else {
        const row edited = list_after(out, in, current);
        std::set<std::string_view> sought;
        for (const value& item : unwanted) sought.insert(detail::as_text(*item));
        for (const element* each : edited.live_elements(column_, in.call.seconds())) {
            if (sought.contains(detail::as_text(*each->second.content))) erase(each->first);
        }
    }
}

void operation::increment(std::vector<cell_write>& out, const value& content, lifetime life) const {
    if (!content) reject_invalid("Invalid null value for counter increment");
    const auto step = decode_integer<std::int64_t>(*content);
    if (is_ == kind::subtract && step == std::numeric_limits<std::int64_t>::min()) {
        reject_invalid("The negation of {} overflows supported counter precision (signed 8 bytes integer)",
                       step);
    }
    out.push_back({&column_, cell_kind::increment, {encode_integer(is_ == kind::add ? step : -step), life}});
}

}  // namespace cql::server
