#pragma once

#include <optional>

#include <cql/future.hpp>
#include <cql/result.hpp>

namespace cql {

/// A row, or none, that is on its way. It is used as a `future<std::optional<Row>>` is, and converts to one.
/// It decodes the row when that is taken, which spares each read the cost of a second future.
template <class Row>
class [[nodiscard]] lookup {
public:
    using value_type = std::optional<Row>;

    explicit lookup(future<result> answer) noexcept : answer_{std::move(answer)} {}

    [[nodiscard]] bool valid() const noexcept { return answer_.valid(); }
    [[nodiscard]] bool ready() const { return answer_.ready(); }
    [[nodiscard]] bool wait_for(std::chrono::nanoseconds limit) { return answer_.wait_for(limit); }
    void cancel() { answer_.cancel(); }

    value_type get() { return row_of(answer_.get()); }
    expected<value_type> try_get() { return outcome_of(answer_.try_get()); }

    template <std::invocable<expected<value_type>> Function>
    void then(Function function) {
        answer_.then([function = std::move(function)](const expected<result>& answer) mutable {
            function(outcome_of(answer));
        });
    }

    auto operator co_await() { return awaiter{std::move(answer_)}; }

    operator future<value_type>() && { return detail::transform(std::move(answer_), &row_of); }

private:
    struct awaiter {
        explicit awaiter(future<result> awaited) noexcept : answer{std::move(awaited)} {}

        [[nodiscard]] bool await_ready() const noexcept { return answer.await_ready(); }
        template <class Promise>
        bool await_suspend(std::coroutine_handle<Promise> frame) {
            return answer.await_suspend(frame);
        }
        value_type await_resume() { return row_of(answer.await_resume()); }

        detail::awaiter<result> answer;
    };

    static value_type row_of(const result& answer) { return answer.maybe_one<Row>(); }
    static expected<value_type> outcome_of(const expected<result>& answer) {
        if (!answer) return answer.error();
        try {
            return row_of(*answer);
        } catch (...) {
            return error::from_current_exception();
        }
    }

    future<result> answer_;
};

}  // namespace cql
