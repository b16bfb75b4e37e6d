#pragma once

#include <optional>
#include <span>
#include <utility>

#include <cql/execution_info.hpp>
#include <cql/rows.hpp>

namespace cql {

/// One answer: at most one page of rows. Immutable, cheap to copy, and independent of its session.
///
/// A row type `T` is one value, a `std::tuple` (by position), a described struct (by name) or `cql::row`.
/// A `std::string_view` or `cql::bytes_view` in it points into this result, so those do not compile on a
/// temporary. A `T` that does not suit the columns throws an error that names the column and both types.
class result {
public:
    explicit result(detail::ref<const detail::page> content) noexcept : page_{std::move(content)} {}

    /// The only row. Throws `errc::no_rows`, `errc::too_many_rows`, or `errc::more_pages` if that is not
    /// known yet.
    template <class T>
    [[nodiscard]] T one() const& {
        if (page_->row_count != 1 || has_more()) [[unlikely]]
            throw_not_one();
        T row = detail::blank_row<T>();
        detail::byte_reader in{page_->cells};
        detail::row_decoder<T>{*page_}.read(in, row);
        return row;
    }
    template <class T>
    [[nodiscard]] T one() const&& {
        return outliving<T>().template one<T>();
    }

    /// Like `one`, but empty if there is no row.
    template <class T>
    [[nodiscard]] std::optional<T> maybe_one() const& {
        if (page_->row_count != 0 || has_more()) return one<T>();
        [[maybe_unused]] const auto type_check = rows<T>();
        return std::nullopt;
    }
    template <class T>
    [[nodiscard]] std::optional<T> maybe_one() const&& {
        return outliving<T>().template maybe_one<T>();
    }

    /// All the rows. If more pages follow, throws `errc::more_pages`, unless the statement asked for one
    /// page by setting `page_size` or `paging_state`.
    template <class T>
    [[nodiscard]] cql::rows<T> rows() const& {
        if (!page_->columns || (has_more() && !page_->asked_for_page)) [[unlikely]]
            throw_not_all_rows();
        return cql::rows<T>{page_};
    }
    template <class T>
    [[nodiscard]] cql::rows<T> rows() const&& {
        return outliving<T>().template rows<T>();
    }

    /// Whether a conditional write or batch was applied. Throws `errc::not_conditional` for any other
    /// statement.
    [[nodiscard]] bool applied() const;

    /// What a conditional write found instead of what it required: the columns of its condition, or all for
    /// IF NOT EXISTS. Empty if it was applied, or found no row. ScyllaDB shows a row that has only nulls in
    /// those columns just as it shows none.
    template <class T>
    [[nodiscard]] std::optional<T> current() const {
        static_assert(!detail::row_decoder<T>::borrows,
                      "cqlpp: current<T>() needs a row type that owns its values");
        const std::optional<result> found = current_values();
        return found ? std::optional<T>{std::move(*found->rows<T>().begin())} : std::nullopt;
    }
    /// The same as a result of its own, since a batch can find several rows. It adds their primary key.
    [[nodiscard]] std::optional<result> current_values() const;

    /// The number of rows in this page. Even none does not mean the end: `has_more` says that.
    [[nodiscard]] std::size_t size() const noexcept { return page_->row_count; }
    [[nodiscard]] bool has_more() const noexcept { return !page_->paging_state.empty(); }
    /// Where the next page starts, for `statement::paging_state`; empty after the last one.
    [[nodiscard]] blob paging_state() const { return detail::to_blob(page_->paging_state); }

    [[nodiscard]] std::span<const column> columns() const noexcept;
    [[nodiscard]] const execution_info& info() const noexcept { return page_->info; }

private:
    template <class T>
    [[nodiscard]] const result& outliving() const noexcept {
        static_assert(
            !detail::row_decoder<T>::borrows,
            "cqlpp: this row type has views into the result, which is a temporary; keep the cql::result "
            "in a variable, or use std::string and cql::blob");
        return *this;
    }

    [[noreturn]] void throw_not_one() const;
    [[noreturn]] void throw_not_all_rows() const;

    detail::ref<const detail::page> page_;
};

}  // namespace cql
