#include <algorithm>
#include <set>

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
    const auto rest = detail::make_ref<detail::page>();
    rest->columns = detail::make_ref<detail::column_set>(std::vector(columns().begin() + 1, columns().end()),
                                                         blob{}, false);
    detail::byte_reader in{page_->cells};
    std::set<std::string_view> seen;
    for (std::size_t row = 0; row < size(); ++row) {
        in.read_cell();
        const bytes_view start = in.rest();
        bool has_value = false;
        for (std::size_t each = 1; each < columns().size(); ++each) has_value |= !in.read_cell().is_null();
        const bytes_view cells = start.first(start.size() - in.remaining());
        if (page_->pads_absent_rows && (!has_value || !seen.insert(detail::as_text(cells)).second)) continue;
        rest->storage.append(cells);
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
