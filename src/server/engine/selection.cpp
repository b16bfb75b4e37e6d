#include "server/engine/selection.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::selector::kind;
using role = column_definition::role;

/// Null for null.
const blob* read(const column_definition& column, const found_row& source) noexcept {
    if (column.is == role::partition_key) return &source.partition_key[column.position];
    if (column.is == role::clustering) return &source.clustering_key[column.position];
    const value& stored = source.cells.cell(column.position).value;
    return stored ? &*stored : nullptr;
}

void write_value(detail::byte_buffer& out, const blob* content) {
    content ? out.write_cell(*content) : out.write(detail::cell::null_size);
}

void check_token_arguments(const table& source, std::span<const column_definition> arguments) {
    const auto type_of = &column_definition::type;
    if (std::ranges::equal(arguments, source.partition_key(), {}, type_of, type_of)) return;
    const auto spell = [](const column_definition& part) { return part.declared_type; };
    reject_invalid("Invalid call to function system.token: its arguments must have the types ({})",
                   detail::join(source.partition_key(), spell));
}

void check_writetime_argument(const column_definition& column) {
    if (column.is != role::regular) {
        reject_invalid("Cannot use selection function writetime on PRIMARY KEY part {}", column.name);
    }
    if (column.multi_cell) not_implemented("writetime() of a collection that is not frozen");
}

}  // namespace

selection::selection(compilation& unit, const table& source, std::span<const ast::selector> selectors)
    : scheme_{source.scheme()} {
    for (const ast::selector& selector : selectors) add(unit, source, selector);
    if (!selectors.empty()) return;
    for (const column_definition& column : source.columns()) add(unit, source, {.columns = {column.name}});
}

void selection::add(compilation& unit, const table& source, const ast::selector& selector) {
    output& added = outputs_.emplace_back(output{selector.is});
    for (const std::string& name : selector.columns) added.arguments.push_back(source.column(name));

    column result = unit.describe(detail::join(selector.columns, std::identity{}), type_id::bigint);
    switch (selector.is) {
        case kind::column: result.type = added.arguments.front().type; break;
        case kind::count: result.name = "count"; break;
        case kind::token:
            check_token_arguments(source, added.arguments);
            result.name = fmt::format("system.token({})", result.name);
            if (scheme_ == partitioner::random) result.type = type_id::varint;
            break;
        case kind::writetime:
            check_writetime_argument(added.arguments.front());
            result.name = fmt::format("writetime({})", result.name);
            break;
    }
    if (!selector.alias.empty()) result.name = selector.alias;
    unit.signature.results.push_back(std::move(result));
}

bool selection::aggregates() const noexcept {
    return std::ranges::find(outputs_, kind::count, &output::is) != outputs_.end();
}

void selection::write(detail::byte_buffer& out, const found_row* source, std::size_t count) const {
    for (const output& each : outputs_) {
        if (source && each.is == kind::column) {
            write_value(out, read(each.arguments.front(), *source));
            continue;
        }
        value computed;
        if (each.is == kind::count) {
            computed = encode_integer(static_cast<std::int64_t>(count));
        } else if (source && each.is == kind::token) {
            computed = token_of(each, *source);
        } else if (source) {
            const stored_cell& cell = source->cells.cell(each.arguments.front().position);
            if (cell.value) computed = encode_integer(cell.written_at);
        }
        write_value(out, computed ? &*computed : nullptr);
    }
}

value selection::token_of(const output& call, const found_row& source) const {
    key parts;
    for (const column_definition& argument : call.arguments) {
        const blob* part = read(argument, source);
        if (!part) return std::nullopt;
        parts.push_back(*part);
    }
    const std::string digits = to_string(partition_position::of(scheme_, parts).token);
    if (scheme_ == partitioner::random) return encode_varint(digits);
    return encode_integer(detail::parse_integer<std::int64_t>(digits).value());
}

}  // namespace cql::server
