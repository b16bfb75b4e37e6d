#pragma once

#include <iterator>
#include <optional>
#include <vector>

#include <cql/detail/page_cursor.hpp>

namespace cql {

/// Every row of a statement as `T`, through all its pages, once. The next page is fetched while this one is
/// read, so two are in memory at most. It keeps its session alive.
///
/// Iterating blocks, so on a loop use `for_each` or `collect`. A view in a row lasts until the next step.
template <class T>
class [[nodiscard]] stream {
public:
    /// A step throws if a page cannot be had or a row does not suit `T`. No row is passed over: stepping
    /// again, or calling `begin` again, tries the same step.
    class iterator {
    public:
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        iterator() = default;

        T& operator*() const noexcept { return *source_->row_; }
        T* operator->() const noexcept { return &**this; }
        iterator& operator++() {
            source_->step();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept {
            return source_->page_is_spent() && source_->cursor_.finished();
        }

    private:
        friend stream;
        explicit iterator(stream& source) noexcept : source_{&source} {}

        stream* source_ = nullptr;
    };

    explicit stream(detail::page_cursor cursor) noexcept : cursor_{std::move(cursor)} {}

    /// Waits for the first row that has not been stepped past.
    [[nodiscard]] iterator begin() {
        row_is_broken_ ? step() : find_row();
        return iterator{*this};
    }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

    /// Calls `function(T&)` for each remaining row, on the loop. What it throws ends the stream and fails
    /// the future.
    template <std::invocable<T&> Function>
    future<void> for_each(Function function) && {
        struct calling {
            Function function;
            void take(T& row) { function(row); }
            static expected<void> conclude() { return {}; }
        };
        return drain<void>(calling{std::move(function)});
    }

    /// All the remaining rows at once.
    future<std::vector<T>> collect() && {
        static_assert(
            !detail::row_decoder<T>::borrows,
            "cqlpp: collect() keeps rows after their page is gone, and this row type has views into the "
            "page; use std::string and cql::blob, or for_each()");
        struct collecting {
            std::vector<T> all;
            void take(T& row) { all.push_back(std::move(row)); }
            std::vector<T> conclude() { return std::move(all); }
        };
        return drain<std::vector<T>>(collecting{});
    }

private:
    [[nodiscard]] bool page_is_spent() const noexcept { return row_ == std::default_sentinel; }

    void step() {
        row_is_broken_ = true;
        if (!page_is_spent()) ++row_;
        row_is_broken_ = false;
        find_row();
    }

    void find_row() {
        while (page_is_spent() && !cursor_.finished()) [[unlikely]] {
            const result next = cursor_.current().get();
            page_ = next.rows<T>();
            row_ = page_->begin();
            cursor_.advance(next);
        }
    }

    template <class Outcome, class Sink>
    future<Outcome> drain(Sink sink) {
        struct visitor : Sink {
            void visit(const result& page) {
                for (T& row : page.rows<T>()) this->take(row);
            }
        };
        if (!page_is_spent()) {
            return detail::ready_future<Outcome>(
                cursor_.loop(),
                error{errc::invalid_argument, "this stream is in the middle of a page; go on iterating it"});
        }
        return detail::page_pump<Outcome, visitor>::start(std::move(cursor_), visitor{std::move(sink)});
    }

    detail::page_cursor cursor_;
    std::optional<rows<T>> page_;
    typename rows<T>::iterator row_;
    bool row_is_broken_ = false;
};

}  // namespace cql
