#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <cql/result.hpp>

namespace cql {

std::span<const column> row::columns() const noexcept { return {columns_, size()}; }

void row::move_to(const detail::page& source) {
    cells_.resize(source.columns->columns.size());
    columns_ = source.columns->columns.data();
    page_ = &source;
}

bool row::has(std::string_view name) const noexcept {
    return std::ranges::any_of(columns(), [&](const column& each) { return each.name == name; });
}

const detail::column_set& row::column_set() const {
    if (!page_) throw error{errc::no_such_column, "this row was not read from a result, and has no columns"};
    return *page_->columns;
}

std::span<const column> result::columns() const noexcept {
    return page_->columns ? page_->columns->columns : std::span<const column>{};
}

bool result::applied() const {
    const std::span<const column> all = columns();
    if (all.empty() || all.front().name != "[applied]" || size() == 0) {
        throw error{errc::not_conditional,
                    "only the result of a write with an IF clause says whether it was applied",
                    outcome::unknown};
    }
    return rows<row>().begin()->get<bool>(0);
}

std::optional<result> result::current_values() const {
    if (applied() || columns().size() == 1) return std::nullopt;
    std::vector<std::size_t> order(columns().size() - 1);
    std::iota(order.begin(), order.end(), 1);
    if (page_->scylla_conditions) order = *page_->scylla_conditions;

    const auto rest = detail::make_ref<detail::page>();
    std::vector<column> kept(order.size());
    std::ranges::transform(order, kept.begin(), [&](std::size_t index) { return columns()[index]; });
    rest->columns = detail::make_ref<detail::column_set>(std::move(kept), blob{}, false);
    detail::byte_reader in{page_->cells};
    std::vector<detail::cell> cells(columns().size());
    std::set<std::string_view> seen;
    for (std::size_t row = 0; row < size(); ++row) {
        const bytes_view start = in.rest();
        for (detail::cell& each : cells) each = in.read_cell();
        if (page_->scylla_conditions &&
            (std::all_of(cells.begin() + 1, cells.end(), std::mem_fn(&detail::cell::is_null)) ||
             !seen.insert(detail::as_text(start.first(start.size() - in.remaining()))).second)) {
            continue;
        }
        for (const std::size_t index : order) {
            rest->storage.write(cells[index].size);
            rest->storage.append(cells[index].bytes());
        }
        ++rest->row_count;
    }
    if (rest->row_count == 0) return std::nullopt;
    rest->cells = rest->storage.view();
    rest->info = info();
    return result{rest};
}

void result::throw_not_one() const {
    if (size() > 1) {
        throw error{errc::too_many_rows,
                    fmt::format("expected one row, but there are {}{}; use rows<T>(), or add LIMIT 1",
                                has_more() ? "at least " : "", size()),
                    outcome::unknown};
    }
    if (has_more() || !page_->columns) throw_not_all_rows();
    throw error{errc::no_rows,
                "expected one row, but there is none; use maybe_one<T>() where that can happen",
                outcome::unknown};
}

void result::throw_not_all_rows() const {
    if (!page_->columns)
        throw error{errc::no_rows, "this kind of statement returns no rows", outcome::unknown};
    throw error{
        errc::more_pages,
        fmt::format(
            "this result has {} row(s) and more pages behind them; use query<T> to read all pages, or "
            "set page_size on the statement to read them one by one with rows<T>()",
            size()),
        outcome::unknown};
}

}  // namespace cql
