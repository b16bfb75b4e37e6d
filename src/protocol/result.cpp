#include <algorithm>

#include <fmt/core.h>

#include <cql/result.hpp>

namespace cql {

std::span<const column> row::columns() const noexcept {
    return page_ ? page_->columns->columns : std::span<const column>{};
}

bool row::has(std::string_view name) const noexcept {
    return std::ranges::any_of(columns(), [&](const column& each) { return each.name == name; });
}

const detail::column_set& row::column_set() const {
    if (!page_) throw error{errc::no_such_column, "this row was not read from a result, and has no columns"};
    return *page_->columns;
}

detail::cell row::cell_at(std::size_t index) const {
    [[maybe_unused]] const column& exists = column_set().at(index);
    return cells_[index];
}

std::span<const column> result::columns() const noexcept {
    return page_->columns ? page_->columns->columns : std::span<const column>{};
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
