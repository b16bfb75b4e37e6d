#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <cql/codecs.hpp>
#include <cql/detail/page.hpp>

namespace cql {

namespace detail {
template <class T>
class row_decoder;

/// For a type that cannot be read it is a dummy, so that `check_readable` gives the only error.
template <class T>
consteval field field_for(std::string_view name = {}) {
    if constexpr (decodable<T>) return {name, &codec<T>::accepts, &codec<T>::name};
    return {name, nullptr, nullptr};
}

template <class T>
constexpr void check_readable() noexcept {
    static_assert(decodable<T>,
                  "cqlpp: this type cannot be read from a column; list it with BOOST_DESCRIBE_STRUCT if it "
                  "is a user type, or give it a cql::codec");
}
}  // namespace detail

/// A row whose columns are chosen at run time. It keeps its whole page alive, so views into it are valid
/// for as long as it is. Types are checked at each `get`.
class row {
public:
    [[nodiscard]] std::span<const column> columns() const noexcept;
    [[nodiscard]] std::size_t size() const noexcept { return cells_.size(); }
    /// Whether there is a column of exactly this name.
    [[nodiscard]] bool has(std::string_view name) const noexcept;

    [[nodiscard]] bool is_null(std::size_t index) const { return cell_at(index).is_null(); }
    [[nodiscard]] bool is_null(std::string_view name) const { return is_null(index_of(name)); }

    /// The value as the server sent it, whatever its type. Null has no bytes.
    [[nodiscard]] bytes_view bytes(std::size_t index) const { return cell_at(index).bytes(); }

    template <class T>
    [[nodiscard]] T get(std::size_t index) const& {
        detail::check_readable<T>();
        static constexpr detail::field into = detail::field_for<T>();
        const detail::cell value = cell_at(index);
        const column& from = columns_[index];
        if constexpr (decodable<T>) {
            if (!codec<T>::accepts(from.type)) detail::throw_type_mismatch(from, into);
            try {
                return detail::decode_cell<T>(value, from.type);
            } catch (...) {
                detail::rethrow_reading(from, into);
            }
        } else {
            detail::refused();
        }
    }
    template <class T>
    [[nodiscard]] T get(std::string_view name) const& {
        return get<T>(index_of(name));
    }
    template <class T>
    [[nodiscard]] T get(std::size_t index) const&& {
        static_assert(!decodable<T> || !detail::borrowing<T>,
                      "cqlpp: this type has views into the row, which is a temporary; keep the cql::row in a "
                      "variable, or use std::string and cql::blob");
        return get<T>(index);
    }
    template <class T>
    [[nodiscard]] T get(std::string_view name) const&& {
        return static_cast<const row&&>(*this).get<T>(index_of(name));
    }

private:
    friend detail::row_decoder<row>;

    /// Makes it a row of `source`, with cells that have yet to be filled.
    void move_to(const detail::page& source);
    [[nodiscard]] const detail::column_set& column_set() const;
    [[nodiscard]] std::size_t index_of(std::string_view name) const { return column_set().index_of(name); }
    [[nodiscard]] detail::cell cell_at(std::size_t index) const {
        if (index >= cells_.size()) [[unlikely]]
            column_set().throw_no_column(index);
        return cells_[index];
    }

    detail::ref<const detail::page> page_;
    const column* columns_ = nullptr;  ///< Those of the page.
    std::vector<detail::cell, detail::block_allocator<detail::cell>> cells_;
};

}  // namespace cql
