#pragma once

#include <iterator>
#include <optional>
#include <vector>

#include <cql/detail/row_source.hpp>

namespace cql {

/// One page of a stream: its rows, and where to resume behind them. It may be short or empty and not be the
/// last.
template <class T>
class page : public rows<T> {
public:
    explicit page(const result& answer) : rows<T>{answer.rows<T>()}, answer_{answer} {}

    [[nodiscard]] bool has_more() const noexcept { return answer_.has_more(); }
    /// For the option of that name; empty on the last page.
    [[nodiscard]] blob paging_state() const { return answer_.paging_state(); }
    [[nodiscard]] const execution_info& info() const noexcept { return answer_.info(); }

private:
    result answer_;
};

/// Every row of a statement as `T`, through all its pages, once. The next page is fetched while this one is
/// read, so two are in memory at most. It keeps its session alive.
///
/// A page that cannot be had, a row that does not suit `T` and a function that throws are each an error,
/// never the end, and leave the stream where it was: using it again tries that step again.
///
/// Iterating blocks; on a loop use the members that return futures, one at a time. A view in a row lasts
/// until the next row.
template <class T>
class [[nodiscard]] stream {
public:
    class iterator {
    public:
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        iterator() = default;

        T& operator*() const noexcept { return source_->row(); }
        T* operator->() const noexcept { return &**this; }
        iterator& operator++() {
            source_->step();
            source_->find_row();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return source_->finished(); }

    private:
        friend stream;
        explicit iterator(detail::row_source<T>& source) noexcept : source_{&source} {}

        detail::row_source<T>* source_ = nullptr;
    };

    explicit stream(detail::page_cursor pages)
        : source_{detail::make_ref<detail::row_source<T>>(std::move(pages))} {}
    stream(stream&&) noexcept = default;
    stream& operator=(stream&&) noexcept = default;

    /// Waits for the first row that has not been stepped past.
    [[nodiscard]] iterator begin() {
        source().retry_step();
        source_->find_row();
        return iterator{*source_};
    }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

    /// From now on it asks for a page only once that is needed: for a reader that may well stop early.
    void stop_prefetching() { source().pages().stop_prefetching(); }

    /// The next page, or none after the last.
    future<std::optional<page<T>>> next_page() { return source().template next_page<page<T>>(); }

    /// Calls `function(T&)` for each remaining row, on the loop. What it throws fails the future.
    template <std::invocable<T&> Function>
    future<void> for_each(Function function) {
        return source().template drain<void>(detail::calling_sink<T, Function>{std::move(function)});
    }

    /// All the remaining rows at once. It uses the stream up, because a failure loses those collected so far.
    future<std::vector<T>> collect() && {
        static_assert(
            !detail::row_decoder<T>::borrows,
            "cqlpp: collect() keeps rows after their page is gone, and this row type has views into the "
            "page; use std::string and cql::blob, or for_each()");
        stream used_up = std::move(*this);
        return used_up.source().template drain<std::vector<T>>(detail::collecting_sink<T>{});
    }

    /// The paging state from which a new stream gives all that this one has not, or none if it has given all.
    /// It is that of a page, so in the middle of one the new stream repeats its first rows.
    [[nodiscard]] std::optional<blob> resume_point() const { return source().resume_point(); }

private:
    friend detail::ref<detail::executor> loop_of(const stream& rows) { return rows.source().pages().loop(); }

    [[nodiscard]] detail::row_source<T>& source() const {
        if (!source_)
            detail::throw_stream_misused("this stream is empty, because it was moved from or collected");
        source_->check_idle();
        return *source_;
    }

    detail::ref<detail::row_source<T>> source_;
};

}  // namespace cql
