#pragma once

#include <mutex>

#include "data/bulk/pacing.hpp"
#include "data/bulk/scan_ledger.hpp"
#include "data/bulk/scan_query.hpp"
#include "data/bulk/waiters.hpp"

namespace cql::detail {

/// What a page knows of its place in the scan.
struct scan_receipt {
    std::weak_ptr<scan_core> scan;
    std::optional<scan_ledger::page_id> page;  ///< Until it is done. The scan's lock guards it.
};

/// What a `scanner` points to. It works only while someone waits for a page, or to have the next few ready.
/// Thread-safe: each event changes the state under the lock and ends in `advance`, which acts once the lock
/// is released.
class scan_core : public std::enable_shared_from_this<scan_core> {
public:
    using next_result = std::optional<scanned_result>;

    /// Throws if the checkpoint is refused.
    scan_core(const session& db, scan_query query, const scan_options& options);

    [[nodiscard]] const ref<executor>& home() const noexcept { return home_; }

    future<next_result> next_page();
    void finish(scan_receipt& receipt);
    void give_back(const scanned_result& page);
    [[nodiscard]] scan_state state() const;

    /// Has it fetch from now on only for those who wait.
    void stop_reading_ahead();
    /// For a waiter that was cancelled.
    void wake();

private:
    using lock = std::unique_lock<std::mutex>;
    enum class end_check : std::uint8_t { due, running, passed };

    /// The next page of a piece.
    struct fetch {
        scan_ledger::piece_id piece;
        ring_span span;
        blob paging_state;
        bool is_from_checkpoint = false;
        retry_schedule tries;
    };
    /// A page or a failure, to be taken. Only then is `sequel` started.
    struct arrival {
        expected<next_result> outcome;
        std::optional<fetch> sequel;
    };

    void advance(lock held);
    /// Returns how long the rate limit holds the next one up.
    [[nodiscard]] std::chrono::nanoseconds hand_out(decided<next_result>& out);
    void forget_failures();
    [[nodiscard]] std::vector<fetch> choose_fetches();

    void send(fetch next);
    void on_answer(fetch asked, const expected<result>& answer);
    void on_page(const fetch& asked, const result& page);
    /// None if the request is not to be tried again.
    [[nodiscard]] std::optional<std::chrono::nanoseconds> pause_after(const error& cause,
                                                                      retry_schedule& tries) const noexcept;
    void on_failure(fetch asked, const error& cause);
    void on_pause_over(fetch asked, const expected<void>& paused);
    void check_end(retry_schedule tries);
    void on_table_id(const expected<result>& answer);
    void on_rate_allows(const expected<void>& paused);
    void report(fetch asked, const error& cause);

    const session db_;
    const ref<executor> home_;
    const scan_query query_;
    const std::size_t concurrency_;
    const std::chrono::nanoseconds retry_for_;

    mutable std::mutex mutex_;
    scan_ledger ledger_;
    rate_limiter rate_;
    std::deque<fetch> to_fetch_;
    std::size_t fetching_ = 0;  ///< In flight, or in a pause between tries.
    std::deque<arrival> arrived_;
    end_check end_ = end_check::due;
    bool awaits_rate_ = false;
    bool reads_ahead_ = false;  ///< From the first page that is asked for, until a failure.
    waiters<next_result> readers_;
};

}  // namespace cql::detail
