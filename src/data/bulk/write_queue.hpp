#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include <boost/container/small_vector.hpp>

#include "data/bulk/concurrency_limit.hpp"
#include "data/bulk/pacing.hpp"
#include "data/bulk/write_ledger.hpp"

namespace cql::detail {

struct bulk_row {
    statement write;
    write_ledger::ticket ticket;
    std::size_t bytes = 0;
    std::size_t row_hash = 0;  ///< Of its clustering key, in a group.
};

/// What goes as one request: a write, or a group of writes to different rows of one partition.
struct bulk_request : recycled {
    boost::container::small_vector<bulk_row, 1> rows;
    /// Taken at the last `add`, and the same at every try. None if the caller gave one.
    std::optional<std::chrono::system_clock::time_point> timestamp;
    std::optional<std::size_t> open_as;  ///< Its key among the groups that take more rows.
    std::size_t bytes = 0;

    retry_schedule tries;
    pacing_clock::time_point sent_at;
    concurrency_limit::round_id sent_in = 0;
    bool may_have_run = false;
    bool was_retried = false;  ///< By the session, in the try that stored it.
};

/// A bulk writer's requests that wait to be sent, oldest first. Rows that wait together are grouped.
///
/// The rows of a batch share a timestamp. So a group holds only different rows, and it is closed by any other
/// write that may touch its partition: then no write of ours lies between the timestamps that its rows had.
class write_queue {
public:
    write_queue(const session& db, std::size_t rows_per_batch) : db_{db}, rows_per_batch_{rows_per_batch} {}

    [[nodiscard]] bool empty() const noexcept { return waiting_.empty(); }

    /// Gives the write its timestamp.
    void add(bulk_row row, const statement_info& info);
    void add_again(std::unique_ptr<bulk_request> request) { waiting_.push_back(std::move(request)); }
    [[nodiscard]] std::unique_ptr<bulk_request> take() noexcept;

private:
    [[nodiscard]] bulk_request& start_request();
    [[nodiscard]] bulk_request& place(bulk_row& row, const statement_info& info);
    [[nodiscard]] bool can_join(const bulk_request& group, const bulk_row& row) const;

    session db_;
    std::size_t rows_per_batch_;
    std::deque<std::unique_ptr<bulk_request>> waiting_;
    /// By a hash of table and token.
    std::unordered_map<std::size_t, bulk_request*> open_groups_;
};

}  // namespace cql::detail
