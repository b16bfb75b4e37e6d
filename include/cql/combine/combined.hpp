#pragma once

#include <functional>
#include <vector>

#include <cql/combine/feed.hpp>

namespace cql {
namespace detail {

struct combined_access;

/// A feed, for a `combined` and the future that works on it to share.
template <class T>
struct reading final : errand_subject {
    reading(feed_ptr<T> input, ref<executor> loop) noexcept : rows{std::move(input)}, home{std::move(loop)} {}

    /// Blocks for the next row; null at the end.
    T* find_row() {
        for (;;) {
            const front<T> next = rows->peek();
            if (!next.awaited) return next.row;
            next.awaited->get();
        }
    }

    feed_ptr<T> rows;
    ref<executor> home;  ///< Null if there is no input at all.
};

}  // namespace detail

/// The rows of one or more streams, put together on the client. It holds one page of each, and asks for the
/// next only when it cannot give a row without it.
///
/// It is read as a `stream` is. A failure is an error, never the end, and leaves it where it was.
template <class T>
class [[nodiscard]] combined {
    static_assert(
        !detail::row_decoder<T>::borrows,
        "cqlpp: rows are compared after their page is gone, and this row type has views into the page; "
        "use std::string and cql::blob");

public:
    class iterator {
    public:
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        iterator() = default;

        T& operator*() const noexcept { return *row_; }
        T* operator->() const noexcept { return row_; }
        iterator& operator++() {
            // There is no row after a step that threw, and then the step is taken again.
            if (std::exchange(row_, nullptr)) source_->rows->pop();
            row_ = source_->find_row();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return !row_; }

    private:
        friend combined;
        explicit iterator(detail::reading<T>& source) : source_{&source}, row_{source.find_row()} {}

        detail::reading<T>* source_ = nullptr;
        T* row_ = nullptr;
    };

    /// `rows` must not be in the middle of a page.
    combined(stream<T> rows) {
        detail::ref<detail::executor> home = loop_of(rows);
        source_ = detail::make_ref<detail::reading<T>>(
            std::make_unique<detail::stream_feed<T>>(std::move(rows)), std::move(home));
    }
    combined(combined&&) noexcept = default;
    combined& operator=(combined&&) noexcept = default;

    /// Only the rows for which `keeps(const T&)` is true.
    template <std::predicate<const T&> Predicate>
    combined filter(Predicate keeps) && {
        return std::move(*this).template wrap<detail::filter_feed<T, Predicate>>(std::move(keeps));
    }
    /// Only the first `rows`.
    combined limit(std::size_t rows) && {
        return std::move(*this).template wrap<detail::limit_feed<T>>(rows);
    }

    /// Waits for the first row that has not been stepped past. Iterating blocks.
    [[nodiscard]] iterator begin() { return iterator{*source()}; }
    [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

    /// Calls `function(T&)` for each remaining row, on the loop. What it throws fails the future.
    template <std::invocable<T&> Function>
    future<void> for_each(Function function) {
        return drain<void>(detail::calling_sink<T, Function>{std::move(function)});
    }

    /// All the remaining rows at once. It uses them up, because a failure loses those collected so far.
    future<std::vector<T>> collect() && {
        const combined used_up = std::move(*this);
        return used_up.template drain<std::vector<T>>(detail::collecting_sink<T>{});
    }

private:
    friend detail::combined_access;

    combined(detail::feed_ptr<T> rows, detail::ref<detail::executor> home)
        : source_{detail::make_ref<detail::reading<T>>(std::move(rows), std::move(home))} {}

    template <class Feed>
    combined wrap(auto argument) && {
        detail::feed_ptr<T>& rows = source()->rows;
        rows = std::make_unique<Feed>(std::move(rows), std::move(argument));
        return std::move(*this);
    }

    /// Gives the remaining rows to `sink.take`, on the loop, and completes with `sink.conclude()`.
    template <class Outcome, class Sink>
    [[nodiscard]] future<Outcome> drain(Sink sink) const {
        auto work = [&rows = *source()->rows,
                     sink = std::move(sink)](const bool*) mutable -> detail::turn<Outcome, bool> {
            detail::front<T> next = rows.peek();
            for (; next.row; next = rows.peek()) {
                sink.take(*next.row);
                rows.pop();
            }
            if (next.awaited) return {.awaited = std::move(*next.awaited)};
            return {.outcome = expected<Outcome>{sink.conclude()}};
        };
        return detail::errand<Outcome, bool, decltype(work)>::start(source_->home, source_, std::move(work));
    }

    [[nodiscard]] const detail::ref<detail::reading<T>>& source() const {
        if (!source_)
            detail::throw_stream_misused(
                "these combined rows are gone, because they were moved or collected");
        if (source_->is_busy())
            detail::throw_stream_misused("these combined rows are in use until their last future is ready");
        return source_;
    }

    detail::ref<detail::reading<T>> source_;
};

struct detail::combined_access {
    template <class T>
    static combined<T> make(feed_ptr<T> rows, ref<executor> home) {
        return {std::move(rows), std::move(home)};
    }

    /// Uses `from` up, and has `home` be its loop if it has one.
    template <class T>
    static feed_ptr<T> take(combined<T> from, ref<executor>& home) {
        if (from.source()->home) home = from.source()->home;
        return std::move(from.source()->rows);
    }
};

}  // namespace cql
