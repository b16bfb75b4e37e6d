#pragma once

#include <optional>
#include <vector>

#include <cql/detail/errand.hpp>
#include <cql/detail/page_cursor.hpp>

namespace cql::detail {

/// Where `for_each` and `collect` put their rows.
template <class T, class Function>
struct calling_sink {
    Function function;
    void take(T& row) { function(row); }
    static expected<void> conclude() { return {}; }
};
template <class T>
struct collecting_sink {
    std::vector<T> all;
    void take(T& row) { all.push_back(std::move(row)); }
    std::vector<T> conclude() { return std::move(all); }
};

/// A position in a statement's rows: what a `stream<T>` holds. After any failure it is where it was, so that
/// no row is passed over or given twice.
template <class T>
class row_source final : public errand_subject {
public:
    explicit row_source(page_cursor pages) noexcept : pages_{std::move(pages)} {}

    [[nodiscard]] page_cursor& pages() noexcept { return pages_; }
    [[nodiscard]] bool has_row() const noexcept { return row_ != std::default_sentinel; }
    [[nodiscard]] bool finished() const noexcept { return !has_row() && pages_.finished(); }
    [[nodiscard]] T& row() const noexcept { return *row_; }

    [[nodiscard]] std::optional<blob> resume_point() const {
        if (finished()) return std::nullopt;
        return has_row() ? pages_.previous_position() : pages_.position();
    }

    /// Moves past the row, but not to another page.
    void step() {
        row_is_broken_ = true;
        if (has_row()) ++row_;
        row_is_broken_ = false;
    }
    /// Takes a step again that threw.
    void retry_step() {
        if (row_is_broken_) step();
    }
    /// Blocks until there is a row or the end.
    void find_row() {
        while (!has_row() && !pages_.finished()) [[unlikely]]
            load(pages_.wait());
    }

    /// Throws if a future that works on it is not ready yet.
    void check_idle() const {
        if (is_busy()) throw_stream_misused("this stream is in use until its last future is ready");
    }

    /// Gives the remaining rows to `sink.take`, on the loop, and completes with `sink.conclude()`.
    template <class Outcome, class Sink>
    future<Outcome> drain(Sink sink) {
        return run<Outcome>(
            [this, sink = std::move(sink)](const result* arrived) mutable -> turn<Outcome, result> {
                if (arrived) load(*arrived);
                for (retry_step(); has_row(); step()) sink.take(row());
                if (finished()) return {.outcome = expected<Outcome>{sink.conclude()}};
                return {.awaited = pages_.current()};
            });
    }

    /// Completes with the next `Page`, made from its result, or with none at the end.
    template <class Page>
    future<std::optional<Page>> next_page() {
        using outcome = std::optional<Page>;
        if (has_row()) throw_stream_misused("this stream is in the middle of a page; go on row by row");
        return run<outcome>([this](const result* arrived) -> turn<outcome, result> {
            if (!arrived && !pages_.finished()) return {.awaited = pages_.current()};
            outcome whole;
            if (arrived) {
                whole.emplace(*arrived);
                pages_.advance(*arrived);
            }
            return {.outcome = expected<outcome>{std::move(whole)}};
        });
    }

private:
    void load(const result& arrived) {
        page_ = arrived;
        row_ = page_.rows<T>().begin();
        pages_.advance(arrived);
    }

    template <class Outcome, class Work>
    future<Outcome> run(Work work) {
        check_idle();
        return errand<Outcome, result, Work>::start(pages_.loop(), this, std::move(work));
    }

    page_cursor pages_;
    result page_{nullptr};  ///< What `row_` points into.
    typename rows<T>::iterator row_;
    bool row_is_broken_ = false;
};

}  // namespace cql::detail
