#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include <cql/codec.hpp>
#include <cql/detail/page.hpp>

#include "base/error_codes.hpp"
#include "base/text.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

std::string list_names(std::span<const column> columns) {
    return join(columns, [](const column& each) { return fmt::format("\"{}\"", each.name); });
}

/// The statement has run by the time its result is read, so no such error may say `not_executed`.
[[noreturn]] void throw_reading(errc code, std::string message) {
    throw error{code, std::move(message), outcome::unknown};
}

std::string cannot_read(const column& from, const field& into) {
    return fmt::format("cannot read column \"{}\" ({}) of {}.{} into {}", from.name, to_string(from.type),
                       from.keyspace, from.table, into.type_name());
}

}  // namespace

byte_reader row_plan::find_fields(byte_reader row, byte_reader* starts) const {
    for (const std::size_t field : field_of_column) {
        if (field != unused) starts[field] = row;
        row.read_cell();
    }
    return row;
}

column_set::~column_set() {
    for (const row_plan* plan = plans_.load(std::memory_order_relaxed); plan;) {
        const std::unique_ptr<const row_plan> finished{plan};
        plan = finished->next;
    }
}

std::size_t column_set::index_of(std::string_view name) const {
    const std::optional<std::size_t> found = find_name(columns, name, &column::name);
    if (!found) {
        throw_reading(errc::no_such_column, fmt::format("the result has no column \"{}\"; its columns are {}",
                                                        name, list_names(columns)));
    }
    return *found;
}

void column_set::throw_no_column(std::size_t index) const {
    throw_reading(
        errc::no_such_column,
        fmt::format("the result has no column {}; counting from 0, they are {}", index, list_names(columns)));
}

const row_plan& column_set::add_plan(std::span<const field> fields) const try {
    const bool by_name = !fields.front().name.empty();
    if (!by_name && fields.size() != columns.size()) {
        throw_reading(
            errc::type_mismatch,
            fmt::format("cannot read {} column(s) ({}) into {} value(s) ({}); select as many columns as "
                        "the row type has values",
                        columns.size(), list_names(columns), fields.size(),
                        join(fields, [](const field& each) { return each.type_name(); })));
    }

    auto plan = std::make_unique<row_plan>();
    plan->fields = fields;
    plan->field_of_column.assign(columns.size(), row_plan::unused);
    plan->in_order = fields.size() == columns.size();
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const std::size_t source = by_name ? index_of(fields[i].name) : i;
        if (!fields[i].accepts(columns[source].type)) throw_type_mismatch(columns[source], fields[i]);
        if (const std::size_t other = std::exchange(plan->field_of_column[source], i);
            other != row_plan::unused) {
            throw_reading(errc::no_such_column,
                          fmt::format(R"(the fields {} and {} both match column "{}")", fields[other].name,
                                      fields[i].name, columns[source].name));
        }
        plan->column_of_field.push_back(source);
        plan->in_order = plan->in_order && source == i;
    }

    // Two threads may each add a plan for one row type, which does no harm.
    plan->next = plans_.load(std::memory_order_relaxed);
    while (!plans_.compare_exchange_weak(plan->next, plan.get(), std::memory_order_acq_rel)) {
    }
    return *plan.release();
} catch (const error& reason) {
    if (columns.size() != 1 || !has_fields(columns[0].type)) throw;
    throw_reading(
        errc_of(reason),
        fmt::format("{}. As a row type, a tuple or struct stands for the columns; to read one column "
                    "of a tuple or user type into T, use std::tuple<T>",
                    reason.what()));
}

void throw_type_mismatch(const column& from, const field& into) {
    try {
        throw_mismatch(from.type);
    } catch (...) {
        rethrow_reading(from, into);
    }
}

void rethrow_reading(const column& from, const field& into) {
    try {
        throw;
    } catch (const error& reason) {
        throw_reading(errc_of(reason), fmt::format("{}: {}", cannot_read(from, into), reason.what()));
    }
}

}  // namespace cql::detail
