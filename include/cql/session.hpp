#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <cql/batch.hpp>
#include <cql/config.hpp>
#include <cql/cursor.hpp>
#include <cql/detail/chrono.hpp>
#include <cql/event.hpp>
#include <cql/future.hpp>
#include <cql/metadata.hpp>
#include <cql/metrics.hpp>
#include <cql/result.hpp>
#include <cql/statement.hpp>
#include <cql/stream.hpp>
#include <cql/subscription.hpp>
#include <cql/trace.hpp>

namespace cql {
namespace detail {
/// The home for a future that works with `db`.
[[nodiscard]] ref<executor> loop_of(const session& db);
}  // namespace detail

/// A handle to one cluster: cheap to copy, and safe to use from any number of threads. No member blocks, and
/// failures go to the returned future if there is one.
///
/// When the last handle is gone and the last request has ended, the session closes by itself.
class session {
public:
    explicit session(std::shared_ptr<detail::session_core> core) noexcept : core_{std::move(core)} {}
    session(const session&) = default;  // Also serves as the move, so that none is ever empty.
    session& operator=(const session&) = default;

    /// A handle to the same session whose requests take from `defaults` the options that they, and their
    /// `prepared`, do not set.
    [[nodiscard]] session with(const options& defaults) const;

    /// Where this handle's requests look for a name that has no keyspace; empty if nowhere.
    [[nodiscard]] std::string keyspace() const;
    /// Grows whenever the schema may have changed under a `prepared`: for a tool that keeps some for ever.
    [[nodiscard]] std::uint64_t schema_epoch() const noexcept;

    /// Runs a statement and gives its first page. The future completes exactly once, by the timeout.
    future<result> execute(statement&& query) const;
    future<result> execute(const statement& query) const { return execute(statement{query}); }

    future<result> execute(batch writes) const;

    /// Text with values is prepared once, cached, type-checked and routed by token.
    template <class... Values>
    future<result> execute(std::string_view text, const Values&... values) const {
        return execute(make_statement(text, values...));
    }

    /// Runs a statement through all its pages.
    template <class T>
    stream<T> query(statement query) const {
        return stream<T>{pages_of(std::move(query))};
    }
    template <class T, class... Values>
    stream<T> query(std::string_view text, const Values&... values) const {
        return query<T>(make_statement(text, values...));
    }

    /// The next `rows` rows from the statement's paging state on, however many short or empty answers that
    /// takes.
    template <class T>
    future<filled_page<T>> fill_page(statement query, std::int32_t rows) const {
        return decode<T>(fill_with_results(std::move(query), rows, nullptr, {}));
    }
    /// The same from a cursor on, and with one for the next page. Fails with `errc::bad_cursor`, and sends no
    /// query, unless `from` is empty or came from this statement with these values and this key.
    template <class T>
    future<filled_page<T>> fill_page(statement query, std::int32_t rows, const cursor_key& key,
                                     const cursor& from) const {
        return decode<T>(fill_with_results(std::move(query), rows, &key, from));
    }

    /// Has the cluster parse `text`. A node that does not know the statement, or forgets it, is told again.
    future<prepared> prepare(std::string_view text) const;

    /// Fetches the trace of a request sent with `traced()`, asking again until the server has finished
    /// writing it. Fails with `errc::not_traced` if `info` has no trace id, and with `errc::timeout` if the
    /// trace is not complete within the session's timeout.
    future<trace> fetch_trace(const execution_info& info) const;

    /// What `execute` would make of `query`, which it binds if that is text whose preparation is cached.
    /// Throws the error if it cannot be run, as when a value did not suit its marker.
    [[nodiscard]] statement_info inspect(statement& query) const;

    /// The timestamp that a write to `partition`, or with none to any, would get now. A write that is sent
    /// later with this as its `timestamp` keeps its place in the order of the session's writes.
    [[nodiscard]] std::chrono::system_clock::time_point next_timestamp(
        const std::optional<token>& partition) const noexcept;

    /// The clock that times the session's requests, which in a simulation is virtual.
    [[nodiscard]] std::chrono::steady_clock::time_point now() const noexcept;
    /// Completes once `delay` has passed on that clock, or with `errc::closed` once the session has closed.
    /// It does not keep the session open.
    future<void> after(std::chrono::nanoseconds delay) const;

    /// The nodes and schema as last seen. It shows this session's own schema changes once they complete.
    [[nodiscard]] cql::metadata metadata() const;

    [[nodiscard]] cql::metrics metrics() const;

    /// Whether every loop is connected to a node now, and the session is not closing.
    [[nodiscard]] bool is_ready() const noexcept;
    /// Completes once `is_ready()`, however long that takes. Fails if the session closes, or if the
    /// load-balancing policy refuses the cluster.
    future<void> ready() const;

    /// Calls `handler` on a loop, one event at a time, after `metadata()` has come to show the event.
    subscription on_event(std::function<void(const event&)> handler) const;

    /// Ready once at least half of the request budget is free: what to wait on after `errc::overloaded`.
    future<void> capacity() const;

    /// Refuses new requests, lets those in flight end, and closes the connections. Any that have not ended
    /// after `grace` fail with `errc::closed`. It affects every handle, and may be called more than once.
    future<void> close(std::chrono::nanoseconds grace = std::chrono::nanoseconds::max()) const;

private:
    friend detail::ref<detail::executor> detail::loop_of(const session& db);

    template <class... Values>
    [[nodiscard]] statement make_statement(std::string_view text, const Values&... values) const {
        if constexpr (sizeof...(Values) != 0) {
            if (auto target = find_prepared(text)) return statement{std::move(target), nullptr, values...};
        }
        return statement{text, values...};
    }
    [[nodiscard]] detail::ref<const detail::bind_target> find_prepared(std::string_view text) const;

    [[nodiscard]] statement&& with_defaults(statement&& query) const;
    [[nodiscard]] detail::page_cursor pages_of(statement&& query) const;

    future<filled_page<result>> fill_with_results(statement query, std::int32_t rows, const cursor_key* key,
                                                  const cursor& from) const;
    template <class T>
    static future<filled_page<T>> decode(future<filled_page<result>> answers) {
        static_assert(!detail::row_decoder<T>::borrows,
                      "cqlpp: fill_page<T>() needs a row type that owns its values");
        return detail::transform(std::move(answers), [](filled_page<result> found) {
            filled_page<T> filled{{}, std::move(found.paging_state), std::move(found.next)};
            for (const result& answer : found.rows) {
                for (T& row : answer.rows<T>()) filled.rows.push_back(std::move(row));
            }
            return filled;
        });
    }

    std::shared_ptr<detail::session_core> core_;
    std::shared_ptr<const detail::option_values> defaults_;  ///< Null unless it was made by `with`.
};

/// Finds the cluster through the contact points, and completes once requests can be sent.
future<session> connect(const config& settings);
/// The same with a connection string, such as `cql://127.0.0.1:9042/shop`.
future<session> connect(std::string_view connection_string);

}  // namespace cql
