#pragma once

#include <memory>

#include <cql/future.hpp>
#include <cql/result.hpp>
#include <cql/statement.hpp>

namespace cql::detail {

class session_core;

/// A position in a statement's pages, with the next page already asked for.
class page_cursor {
public:
    page_cursor(std::shared_ptr<session_core> session, statement query);

    [[nodiscard]] bool finished() const noexcept { return finished_; }

    /// The page at the position, which must not be `finished()`. After a failure, this asks for it again.
    [[nodiscard]] future<result> current();
    /// Moves past `page`, which `current()` gave, and asks for the one behind it.
    void advance(const result& page);

    [[nodiscard]] ref<executor> loop() const;

private:
    std::shared_ptr<session_core> session_;
    statement query_;
    future<result> fetching_;
    bool finished_ = false;
};

/// Gives every page to `visit` on the loop, and then completes with what `conclude()` returns.
template <class Outcome, class Visitor>
class page_pump {
public:
    static future<Outcome> start(page_cursor cursor, Visitor visitor) {
        std::unique_ptr<page_pump> self{new page_pump{std::move(cursor), std::move(visitor)}};
        future<Outcome> outcome = self->done_.get_future();
        pump(std::move(self));
        return outcome;
    }

private:
    page_pump(page_cursor cursor, Visitor visitor)
        : cursor_{std::move(cursor)}, visitor_{std::move(visitor)}, done_{cursor_.loop()} {}

    static void pump(std::unique_ptr<page_pump> self) {
        if (self->cursor_.finished()) return self->done_.set(self->visitor_.conclude());
        future<result> next = self->cursor_.current();
        next.then([self = std::move(self)](expected<result> page) mutable {
            try {
                self->cursor_.advance(*page);
                self->visitor_.visit(*page);
            } catch (...) {
                return self->done_.set(error::from_current_exception());
            }
            pump(std::move(self));
        });
    }

    page_cursor cursor_;
    Visitor visitor_;
    promise<Outcome> done_;
};

}  // namespace cql::detail
