#pragma once

#include <map>
#include <mutex>

#include "data/bulk/waiters.hpp"
#include "data/bulk/write_queue.hpp"

namespace cql::detail {

/// What a `bulk_writer` points to. Its requests keep it alive. Thread-safe: each event changes the state
/// under the lock and ends in `advance`, which acts once the lock is released.
class bulk_core : public std::enable_shared_from_this<bulk_core> {
public:
    bulk_core(const session& db, const bulk_options& options);

    future<void> add(statement write, bulk_tag tag);
    future<std::vector<bulk_failure>> flush();
    [[nodiscard]] std::optional<bulk_tag> watermark() const;
    [[nodiscard]] bulk_progress progress() const;

    /// For a waiter that was cancelled.
    void wake();

private:
    using lock = std::unique_lock<std::mutex>;
    using request_ptr = std::unique_ptr<bulk_request>;
    class flush_state;

    void advance(lock held);
    [[nodiscard]] std::size_t max_waiting_rows() const noexcept;
    [[nodiscard]] bool has_room() const noexcept;
    [[nodiscard]] std::optional<error> too_many_failures() const;
    void wake_producers(decided<void>& out);
    [[nodiscard]] std::vector<flush_state*> take_finished_flushes();

    void send(request_ptr request);
    void on_answer(request_ptr request, const expected<result>& answer);
    void settle(const executor* loop);
    void on_failure(request_ptr request, const error& cause);
    void on_pause_over(request_ptr request, const expected<void>& paused);
    void on_rate_allows(const expected<void>& paused);

    /// These under the lock.
    [[nodiscard]] bool may_send_again(bulk_request& request) const noexcept;
    void split(bulk_request& group);
    void fail(const bulk_request& request, const error& cause);
    void fail_queue(const error& cause);
    void note_outage(const bulk_request& request, const error& cause, pacing_clock::time_point now);

    const session db_;
    const ref<executor> home_;
    const bulk_options options_;

    mutable std::mutex mutex_;
    write_ledger ledger_;
    write_queue queue_;
    concurrency_limit limit_;
    rate_limiter rate_;
    std::size_t waiting_rows_ = 0;  ///< In the queue, or in a pause between tries.
    std::size_t held_bytes_ = 0;
    std::size_t in_flight_ = 0;
    std::uint64_t resent_ = 0;
    bool awaits_rate_ = false;
    std::optional<pacing_clock::time_point> failing_since_;  ///< While nothing gets stored.
    pacing_clock::time_point last_stored_at_;
    waiters<void> producers_;
    std::deque<flush_state*> flushes_;

    std::mutex stored_mutex_;
    /// Those that wait for `settle`. By loop, so that each loop sends as many more as it has finished.
    std::map<const executor*, std::vector<request_ptr>> stored_on_;
};

}  // namespace cql::detail
