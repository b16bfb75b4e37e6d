#pragma once

#include <memory>
#include <optional>

#include <cql/stream.hpp>

namespace cql::detail {

/// What a feed has at its front: a row, or a page to wait for, or neither at the end.
template <class T>
struct front {
    [[nodiscard]] bool is_end() const noexcept { return !row && !awaited; }

    T* row = nullptr;
    /// For the reader to take, before it looks again. It is ready once a stream has its page, or has none.
    future<bool>* awaited = nullptr;
};

/// Rows that are pulled one at a time, without blocking. A failure leaves it where it was.
template <class T>
class feed {
public:
    virtual ~feed() = default;

    /// Asks for the pages that it cannot do without, and no others. The same row comes until `pop`.
    [[nodiscard]] virtual front<T> peek() = 0;
    /// Moves past the row that `peek` gave, which may have been moved from.
    virtual void pop() noexcept = 0;
    /// True only if it is known, without a request, that no row is left.
    [[nodiscard]] virtual bool is_used_up() const noexcept = 0;
};

template <class T>
using feed_ptr = std::unique_ptr<feed<T>>;

template <class T>
class stream_feed final : public feed<T> {
public:
    explicit stream_feed(stream<T> rows) : stream_{std::move(rows)} { stream_.stop_prefetching(); }

    front<T> peek() override {
        while (left_ == 0) {
            if (!load_page()) return {.awaited = has_more_ ? &arrival_ : nullptr};
        }
        if (!row_) row_ = page_->begin();
        if (is_spent_) ++*row_;
        is_spent_ = false;
        return {.row = &**row_};
    }

    void pop() noexcept override {
        --left_;
        is_spent_ = true;
    }

    [[nodiscard]] bool is_used_up() const noexcept override { return left_ == 0 && !has_more_; }

private:
    /// False at the end, and while the page is on its way.
    bool load_page() {
        if (!has_more_) return false;
        if (arrival_.valid()) {
            if (!arrival_.ready()) return false;
            arrival_.get();
        }
        if (!inbox_->has_arrived) {
            arrival_ = transform(stream_.next_page(), [inbox = inbox_](std::optional<cql::page<T>> next) {
                inbox->next = std::move(next);
                return inbox->has_arrived = true;
            });
            return false;
        }
        row_.reset();
        page_ = std::exchange(*inbox_, {}).next;
        left_ = page_ ? page_->size() : 0;
        has_more_ = page_ && page_->has_more();
        is_spent_ = false;
        return true;
    }

    /// The loop fills it before `arrival_` is ready, maybe after the feed is gone.
    struct inbox {
        std::optional<cql::page<T>> next;
        bool has_arrived = false;
    };

    stream<T> stream_;
    std::shared_ptr<inbox> inbox_ = std::make_shared<inbox>();
    future<bool> arrival_;
    std::optional<cql::page<T>> page_;
    std::optional<typename rows<T>::iterator> row_;
    std::size_t left_ = 0;
    bool is_spent_ = false;  ///< `row_` is at a row that was popped.
    bool has_more_ = true;
};

template <class T, class Predicate>
class filter_feed final : public feed<T> {
public:
    filter_feed(feed_ptr<T> input, Predicate keeps) : input_{std::move(input)}, keeps_{std::move(keeps)} {}

    front<T> peek() override {
        for (;; input_->pop()) {
            const front<T> next = input_->peek();
            if (!next.row) return next;
            is_kept_ = is_kept_ || std::invoke(keeps_, std::as_const(*next.row));
            if (is_kept_) return next;
        }
    }

    void pop() noexcept override {
        is_kept_ = false;
        input_->pop();
    }

    [[nodiscard]] bool is_used_up() const noexcept override { return input_->is_used_up(); }

private:
    feed_ptr<T> input_;
    Predicate keeps_;
    bool is_kept_ = false;
};

template <class T>
class limit_feed final : public feed<T> {
public:
    limit_feed(feed_ptr<T> input, std::size_t rows) noexcept : input_{std::move(input)}, left_{rows} {}

    front<T> peek() override { return left_ == 0 ? front<T>{} : input_->peek(); }

    void pop() noexcept override {
        --left_;
        input_->pop();
    }

    [[nodiscard]] bool is_used_up() const noexcept override { return left_ == 0 || input_->is_used_up(); }

private:
    feed_ptr<T> input_;
    std::size_t left_;
};

}  // namespace cql::detail
