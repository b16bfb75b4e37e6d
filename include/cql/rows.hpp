#pragma once

#include <cstddef>
#include <iterator>

#include <cql/detail/row_decoder.hpp>

namespace cql {

/// The rows of one page as `T`, decoded as they are reached. It keeps the page alive, and can be read any
/// number of times. A value that does not suit its field throws when its row is reached.
template <class T>
class rows {
public:
    /// Holds one `T`, which each step overwrites; copy or move from it to keep a row.
    class iterator {
    public:
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        iterator() = default;

        T& operator*() const noexcept { return row_; }
        T* operator->() const noexcept { return &row_; }
        [[gnu::always_inline]] iterator& operator++() {
            // The position moves only once the row is whole, so that a failed step fails again.
            detail::byte_reader next = in_;
            if (left_ > 1) decoder_.read(next, row_);
            in_ = next;
            --left_;
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return left_ == 0; }

    private:
        friend rows;
        iterator(const detail::page& source, detail::row_decoder<T> decoder)
            : decoder_{decoder}, in_{source.cells}, left_{source.row_count} {
            if (left_ != 0) decoder_.read(in_, row_);
        }

        detail::row_decoder<T> decoder_;
        detail::byte_reader in_;
        std::size_t left_ = 0;
        mutable T row_ = detail::blank_row<T>();
    };

    [[nodiscard]] iterator begin() const { return {*page_, decoder_}; }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }
    [[nodiscard]] std::size_t size() const noexcept { return page_->row_count; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

private:
    friend class result;
    explicit rows(detail::ref<const detail::page> source) : page_{std::move(source)}, decoder_{*page_} {}

    detail::ref<const detail::page> page_;
    detail::row_decoder<T> decoder_;
};

}  // namespace cql
