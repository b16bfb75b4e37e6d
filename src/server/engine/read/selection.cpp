#include "server/engine/read/selection.hpp"

#include "server/engine/limits.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

typed_term compile_selected(compilation& unit, const ast::term& term) {
    if (term.is == kind::tuple && term.items.size() == 1) return compile_selected(unit, term.items.front());
    if (std::optional<typed_term> typed = compile_typed(unit, term)) return std::move(*typed);
    if (!term.items.empty())
        not_implemented("Selecting a collection, tuple or user type that the statement builds");
    reject_invalid("Cannot infer type for term in selection clause (try using a cast to force a type)");
}

void check_page_size(std::size_t bytes) {
    if (bytes > limits::page_size)
        reject_invalid("The page is larger than {} MiB; ask for fewer rows at a time",
                       limits::page_size >> 20);
}

/// `count(*)` or of a constant, as in `count(1)`.
bool counts_rows(const ast::term& term) {
    return term.is == kind::call && term.name == "count" &&
           (term.items.empty() || (term.items.size() == 1 && term.items[0].is == kind::constant));
}

}  // namespace

selection::selection(compilation& unit, std::span<const ast::selector> selectors) {
    for (const ast::selector& selector : selectors) add(unit, selector);
    if (!selectors.empty()) return;
    ast::selector whole_column;
    whole_column.value.is = kind::column;
    for (const table_column& column : unit.opened().columns()) {
        whole_column.value.name = column.name;
        add(unit, whole_column);
    }
}

void selection::add(compilation& unit, const ast::selector& selector) {
    const ast::term& term = selector.value;
    note_columns(unit.opened(), term);
    const bool has_one_argument = term.is == kind::call && term.items.size() == 1;
    const aggregate by = !has_one_argument      ? aggregate::none
                         : term.name == "count" ? aggregate::count
                         : term.name == "min"   ? aggregate::min
                         : term.name == "max"   ? aggregate::max
                                                : aggregate::none;
    if (counts_rows(term)) {
        outputs_.push_back(
            {{"count", type_id::bigint, [](const scope&) { return value{blob{}}; }}, aggregate::count});
    } else if (by == aggregate::none) {
        outputs_.push_back({compile_selected(unit, term)});
    } else {
        typed_term& argument = outputs_.emplace_back(output{compile_selected(unit, term.items[0]), by}).term;
        argument.name = fmt::format("system.{}({})", term.name, argument.name);
    }
    const output& added = outputs_.back();
    aggregates_ = aggregates_ || added.by != aggregate::none;
    unit.signature.results.push_back(
        unit.describe(selector.alias.empty() ? added.term.name : selector.alias,
                      added.by == aggregate::count ? type_id::bigint : added.term.type));
}

void selection::note_columns(const table& source, const ast::term& term) {
    if (term.is == kind::column) columns_.push_back(source.column(term.name));
    for (const ast::term& item : term.items) note_columns(source, item);
}

void selection::write(detail::byte_buffer& out, const scope& in) const {
    for (const output& each : outputs_) {
        write_value(out, each.term.formula(in));
        check_page_size(out.size());
    }
}

selection::totals selection::start_totals() const {
    totals sums;
    for (const output& each : outputs_) {
        sums.cells.push_back(each.by == aggregate::count ? value{encode_integer(std::int64_t{0})}
                                                         : std::nullopt);
    }
    return sums;
}

void selection::add_to(totals& sums, const scope& in) const {
    const bool is_first = !std::exchange(sums.has_rows, true);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        const auto& [term, by] = outputs_[i];
        if (by == aggregate::none && !is_first) continue;
        value next = term.formula(in);
        value& total = sums.cells[i];
        if (!next) continue;
        if (by == aggregate::count) {
            total = encode_integer(decode_integer<std::int64_t>(*total) + 1);
        } else if (!total || std::is_lt(by == aggregate::min ? compare(term.type, *next, *total)
                                                             : compare(term.type, *total, *next))) {
            check_page_size(sums.size += next->size() - (total ? total->size() : 0));
            total = std::move(next);
        }
    }
}

}  // namespace cql::server
