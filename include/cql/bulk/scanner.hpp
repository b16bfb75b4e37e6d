#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <cql/bulk/scan_checkpoint.hpp>
#include <cql/session.hpp>

namespace cql {

/// A condition that the server checks for each row of a scan, such as `{"age > ?", 30}`.
class scan_filter {
public:
    scan_filter() = default;
    /// `condition` is CQL, so give all that comes from outside as `values`, one for each `?`.
    template <class... Values>
    scan_filter(std::string condition, const Values&... values)
        : condition_{std::move(condition)},
          bind_{[... kept = detail::to_owned<detail::bound_as<Values>>(values)](
                    const prepared& query, const value& after, const value& up_to) {
              return query.bind(after, up_to, kept...);
          }} {}

    [[nodiscard]] const std::string& condition() const noexcept { return condition_; }
    /// `query` has markers for the two ends of a token range, and then those of the condition.
    [[nodiscard]] statement bind(const prepared& query, const value& after, const value& up_to) const {
        return bind_ ? bind_(query, after, up_to) : query.bind(after, up_to);
    }

private:
    std::string condition_;
    std::function<statement(const prepared&, const value&, const value&)> bind_;
};

/// Names are exact: what CQL was given without quotes is in lower case.
struct scan_options {
    /// By default the members of a described struct, and for any other row type all, as `SELECT *` has them.
    std::vector<std::string> columns{};
    scan_filter filter{};
    /// Reads only the share `part`, from 0, of `parts`. The shares do not depend on the cluster's nodes.
    std::uint32_t part = 0;
    std::uint32_t parts = 1;
    /// That of an earlier scan of the same table, part and filter.
    scan_checkpoint resume_from{};
    /// The most pages that are being fetched or wait to be taken.
    std::size_t concurrency = 8;
    std::int32_t page_size = 1000;
    std::optional<double> rows_per_second{};
    /// For how long after its first try a page that the cluster could not give is asked for again.
    std::chrono::nanoseconds retry_for = std::chrono::minutes{1};
};

namespace detail {

class scan_core;
struct scan_receipt;

/// A page of a scan, before its row type is known.
struct scanned_result {
    result answer;
    std::shared_ptr<scan_receipt> receipt;
};

/// A `scanner` without its row type.
class untyped_scanner {
public:
    /// `fields` are the names in a described row type.
    static future<untyped_scanner> open(const session& db, std::string keyspace, std::string table,
                                        scan_options options, std::span<const std::string_view> fields);
    explicit untyped_scanner(const std::shared_ptr<scan_core>& core);

    future<std::optional<scanned_result>> next_page();
    future<void> for_each_page(std::function<void(const result&)> function);
    [[nodiscard]] scan_checkpoint checkpoint() const;
    [[nodiscard]] scan_progress progress() const;

    static void finish(const scanned_result& page);
    /// Has the page come again.
    static void give_back(const scanned_result& page);

private:
    [[nodiscard]] scan_core& core() const;

    std::shared_ptr<scan_core> core_;
};

}  // namespace detail

/// Some rows of a scan; never none. It may be copied, go to another thread and outlive its scanner.
template <class T>
class scan_page : public rows<T> {
public:
    explicit scan_page(const detail::scanned_result& page) : rows<T>{page.answer.rows<T>()}, page_{page} {}

    /// Says that the application has finished with these rows, which lets the checkpoint pass them. Call it
    /// for each page, in any order and from any thread.
    void done() const { detail::untyped_scanner::finish(page_); }

    [[nodiscard]] const execution_info& info() const noexcept { return page_.answer.info(); }

private:
    detail::scanned_result page_;
};

/// Reads a whole table or view as `T`, several token ranges at a time, each from a replica. The rows of a
/// partition come in order; partitions do not. Any thread may call any member, and none blocks.
///
/// A failure is never the end: using the scanner again tries the same page again. It keeps its session alive,
/// and stops fetching once it and its futures are gone.
template <class T>
class scanner {
public:
    /// Fails with `errc::bad_checkpoint` if `resume_from` is damaged or is of another scan.
    static future<scanner> open(const session& db, std::string keyspace, std::string table,
                                scan_options options = {}) {
        std::span<const std::string_view> fields;
        if constexpr (requires { typename detail::row_layout<row_or_value>::members; })
            fields = detail::row_layout<T>::members::names;
        return detail::transform(detail::untyped_scanner::open(db, std::move(keyspace), std::move(table),
                                                               std::move(options), fields),
                                 [](detail::untyped_scanner opened) { return scanner{std::move(opened)}; });
    }

    scanner(scanner&&) noexcept = default;
    scanner& operator=(scanner&&) noexcept = default;

    /// The next page to arrive, or none once all have been given. Several calls may wait at once.
    future<std::optional<scan_page<T>>> next_page() {
        using page = std::optional<scan_page<T>>;
        return detail::transform(pages_.next_page(), [](const std::optional<detail::scanned_result>& next) {
            try {
                return next ? page{*next} : page{};
            } catch (...) {
                detail::untyped_scanner::give_back(*next);
                throw;
            }
        });
    }

    /// Calls `function(T&)` for each remaining row, on a loop and one at a time. A row counts as finished
    /// with when that returns. What it throws fails the future, and that row's page will come again.
    template <std::invocable<T&> Function>
    future<void> for_each(Function function) {
        return pages_.for_each_page(
            [shared = std::make_shared<Function>(std::move(function))](const result& page) {
                for (T& row : page.rows<T>()) (*shared)(row);
            });
    }

    /// A scan that resumes from it gives every row that is not finished with, and may repeat some that are.
    [[nodiscard]] scan_checkpoint checkpoint() const { return pages_.checkpoint(); }
    [[nodiscard]] scan_progress progress() const { return pages_.progress(); }

private:
    /// `cql::row` has no layout.
    using row_or_value = std::conditional_t<std::is_same_v<T, row>, int, T>;

    explicit scanner(detail::untyped_scanner pages) noexcept : pages_{std::move(pages)} {}

    detail::untyped_scanner pages_;
};

}  // namespace cql
