#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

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
class row_source : public std::enable_shared_from_this<row_source<T>> {
public:
    explicit row_source(page_cursor pages) noexcept : pages_{std::move(pages)} {}

    [[nodiscard]] page_cursor& pages() noexcept { return pages_; }
    [[nodiscard]] bool has_row() const noexcept { return row_ != std::default_sentinel; }
    [[nodiscard]] bool finished() const noexcept { return !has_row() && pages_.finished(); }
    [[nodiscard]] T& row() const noexcept { return *row_; }

    [[nodiscard]] std::optional<blob> resume_point() const {
        if (finished()) return std::nullopt;
        return has_row() ? page_start_ : pages_.position();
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
            load(pages_.current().get());
    }

    /// Throws if a future that works on it is not ready yet.
    void check_idle() const {
        if (busy_.load(std::memory_order_acquire))
            throw_stream_misused("this stream is in use until its last future is ready");
    }

    /// Gives the remaining rows to `sink.take`, on the loop, and completes with `sink.conclude()`.
    template <class Outcome, class Sink>
    future<Outcome> drain(Sink sink) {
        return run<Outcome>([this, sink = std::move(sink)](
                                const result* arrived) mutable -> std::optional<expected<Outcome>> {
            if (arrived) load(*arrived);
            for (retry_step(); has_row(); step()) sink.take(row());
            return finished() ? std::optional<expected<Outcome>>{sink.conclude()} : std::nullopt;
        });
    }

    /// Completes with the next `Page`, made from its result, or with none at the end.
    template <class Page>
    future<std::optional<Page>> next_page() {
        using outcome = expected<std::optional<Page>>;
        if (has_row()) throw_stream_misused("this stream is in the middle of a page; go on row by row");
        return run<std::optional<Page>>([this](const result* arrived) -> std::optional<outcome> {
            if (!arrived) return pages_.finished() ? std::optional{outcome{std::nullopt}} : std::nullopt;
            Page whole{*arrived};
            pages_.advance(*arrived);
            return outcome{std::move(whole)};
        });
    }

private:
    void load(const result& arrived) {
        page_ = arrived.rows<T>();
        row_ = page_->begin();
        page_start_ = pages_.position();
        pages_.advance(arrived);
    }

    /// Calls `work` on the loop, first with no page and then with each next one, until it gives an outcome.
    template <class Outcome, class Work>
    future<Outcome> run(Work work) {
        check_idle();
        busy_.store(true, std::memory_order_relaxed);
        auto started = std::make_unique<errand<Outcome, Work>>(this->shared_from_this(), std::move(work));
        future<Outcome> outcome = started->done.get_future();
        ready_future<void>(pages_.loop(), {})
            .then([started = std::move(started)](const expected<void>&) mutable {
                errand<Outcome, Work>::resume(std::move(started), nullptr);
            });
        return outcome;
    }

    template <class Outcome, class Work>
    struct errand {
        errand(std::shared_ptr<row_source> rows, Work job)
            : source{std::move(rows)}, work{std::move(job)}, done{source->pages_.loop()} {}

        static void resume(std::unique_ptr<errand> self, const expected<result>* arrived) {
            std::optional<expected<Outcome>> ending;
            try {
                if (self->done.cancel_requested()) was_cancelled().raise();
                if (auto given = self->work(arrived ? &arrived->value() : nullptr))
                    ending.emplace(*std::move(given));
            } catch (...) {
                ending.emplace(error::from_current_exception());
            }
            if (ending) {
                self->source->busy_.store(false, std::memory_order_release);
                return self->done.set(*std::move(ending));
            }
            future<result> next = self->source->pages_.current();
            self->done.follow(next);
            next.then([self = std::move(self)](const expected<result>& page) mutable {
                resume(std::move(self), &page);
            });
        }

        std::shared_ptr<row_source> source;
        Work work;
        promise<Outcome> done;
    };

    page_cursor pages_;
    std::optional<rows<T>> page_;
    blob page_start_;
    typename rows<T>::iterator row_;
    bool row_is_broken_ = false;
    std::atomic<bool> busy_{false};
};

}  // namespace cql::detail
