#include "data/bulk/bulk_core.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/error_codes.hpp"
#include "base/log.hpp"
#include "data/bulk/error_kinds.hpp"
#include "data/bulk/require_option.hpp"

namespace cql::detail {
namespace {

/// Enough that a blocked producer is woken seldom, and that rows of a partition meet.
constexpr std::size_t bulk_queue_rows = 1024;
/// The queue also takes the rows of up to so many requests that could be in flight and are not. It then
/// outlasts a burst of answers, and memory does not vary with the concurrency.
constexpr std::size_t bulk_spare_rows = 4096;
/// About what a row costs beyond its values.
constexpr std::size_t bulk_row_overhead = 256;

expected<statement_info> inspect_bulk_write(const session& db, statement& write) {
    try {
        const statement_info info = db.inspect(write);
        if (info.is_write && !info.is_conditional) return info;
    } catch (...) {
        return error::from_current_exception().with_outcome(outcome::not_executed);
    }
    return error{errc::invalid_argument,
                 "a bulk writer reads no answers, so it takes only an INSERT, UPDATE or DELETE without a "
                 "condition; run this statement with session::execute"};
}

future<result> execute_bulk_request(const session& db, const bulk_request& request) {
    const auto execute_stamped = [&](auto writes) {
        if (request.timestamp) writes.timestamp(*request.timestamp);
        return db.execute(std::move(writes));
    };
    const statement& first = request.rows.front().write;
    if (request.rows.size() == 1) return execute_stamped(first);
    batch group{batch_type::unlogged, first.own_options()};
    for (const bulk_row& row : request.rows) group.add(row.write);
    return execute_stamped(std::move(group));
}

}  // namespace

/// The future of a flush. If it is dropped, its failures are logged.
class bulk_core::flush_state final : public future_state<std::vector<bulk_failure>> {
public:
    flush_state(ref<executor> home, std::uint64_t adds) : future_state{std::move(home)}, covers{adds} {}

    void keep(std::vector<bulk_failure> failures) {
        if (!failures.empty()) {
            const error& first = failures.front().error;
            const auto unknown = std::ranges::count(failures, cql::outcome::unknown, &bulk_failure::outcome);
            summary_.emplace(errc_of(first),
                             fmt::format("{} write(s) of a bulk writer failed, of which {} may have been "
                                         "applied; flush() gives them. The first: {}",
                                         failures.size(), unknown, first.redacted()));
        }
        outcome.emplace(std::move(failures));
    }

    const std::uint64_t covers;

private:
    [[nodiscard]] const error* failure() const noexcept override { return summary_ ? &*summary_ : nullptr; }
    [[nodiscard]] const char* unread_line() const noexcept override { return logger::lost_writes_line; }

    std::optional<error> summary_;
};

bulk_core::bulk_core(const session& db, const bulk_options& options)
    : db_{db},
      home_{loop_of(db)},
      options_{options},
      queue_{db, options.rows_per_batch},
      limit_{options.max_concurrency},
      rate_{options.rows_per_second} {
    require_option(options.max_concurrency > 0, "max_concurrency must be at least 1");
    require_option(options.rows_per_batch > 0, "rows_per_batch must be at least 1, which groups nothing");
    require_option(options.retry_for.count() >= 0, "retry_for cannot be negative; zero sends nothing again");
    require_option(options.max_bytes > 0, "max_bytes must be at least 1");
    require_option(options.max_failures > 0, "max_failures must be at least 1");
}

future<void> bulk_core::add(statement write, bulk_tag tag) {
    const expected<statement_info> info = inspect_bulk_write(db_, write);
    lock held{mutex_};
    const auto ticket = ledger_.open(tag);
    if (info) {
        const std::size_t bytes = info->size + bulk_row_overhead;
        queue_.add({std::move(write), ticket, bytes}, *info);
        ++waiting_rows_;
        held_bytes_ += bytes;
    } else {
        ledger_.fail(ticket, info.error());
    }
    const std::optional<error> refusal = too_many_failures();
    future<void> room = refusal      ? ready_future<void>(home_, *refusal)
                        : has_room() ? ready_future<void>(home_, {})
                                     : producers_.add(home_, weak_from_this());
    advance(std::move(held));
    return room;
}

future<std::vector<bulk_failure>> bulk_core::flush() {
    lock held{mutex_};
    auto pending = std::make_unique<flush_state>(home_, ledger_.counts().added);
    flushes_.push_back(pending.get());
    auto flushed = future_access::adopt<std::vector<bulk_failure>>(pending.release());
    advance(std::move(held));
    return flushed;
}

std::optional<bulk_tag> bulk_core::watermark() const {
    const lock held{mutex_};
    return ledger_.watermark();
}

bulk_progress bulk_core::progress() const {
    const lock held{mutex_};
    bulk_progress counts = ledger_.counts();
    counts.resent = resent_;
    counts.concurrency = limit_.value();
    return counts;
}

void bulk_core::wake() {
    decided<void> cancelled;
    {
        const lock held{mutex_};
        producers_.drop_cancelled(cancelled);
    }
    cancelled.deliver();
}

/// Sends what the limits allow, and completes the futures whose time has come.
void bulk_core::advance(lock held) {
    boost::container::small_vector<request_ptr, 4> to_send;
    std::chrono::nanoseconds rate_wait{};
    const auto can_send = [this] { return !queue_.empty() && in_flight_ < limit_.value() && !awaits_rate_; };
    for (const auto now = can_send() ? db_.now() : pacing_clock::time_point{}; can_send();) {
        rate_wait = rate_.wait_at(now);
        awaits_rate_ = rate_wait.count() != 0;
        if (awaits_rate_) break;
        bulk_request& next = *to_send.emplace_back(queue_.take());
        waiting_rows_ -= next.rows.size();
        rate_.spend(next.rows.size(), now);
        next.tries.note_try(now);
        next.sent_at = now;
        next.sent_in = limit_.on_send(++in_flight_);
    }
    if (ledger_.has_finished(ledger_.counts().added)) failing_since_.reset();
    decided<void> woken;
    wake_producers(woken);
    const std::vector<flush_state*> flushed = take_finished_flushes();
    held.unlock();

    for (request_ptr& each : to_send) send(std::move(each));
    if (rate_wait.count() != 0)
        db_.after(rate_wait).then(std::bind_front(&bulk_core::on_rate_allows, shared_from_this()));
    woken.deliver();
    for (flush_state* const each : flushed) each->publish();
}

std::size_t bulk_core::max_waiting_rows() const noexcept {
    const std::size_t spare = std::min(options_.max_concurrency, bulk_spare_rows);
    return rate_.small_share(bulk_queue_rows + spare - std::min(in_flight_, spare));
}

bool bulk_core::has_room() const noexcept {
    return waiting_rows_ < max_waiting_rows() && held_bytes_ < options_.max_bytes;
}

std::optional<error> bulk_core::too_many_failures() const {
    if (ledger_.failures_kept() < options_.max_failures) [[likely]]
        return std::nullopt;
    const error& latest = ledger_.latest_failure();
    return error{errc_of(latest),
                 fmt::format("{} writes of this bulk writer have failed, and max_failures is {}; take them "
                             "with flush() before adding more. The latest: {}",
                             ledger_.failures_kept(), options_.max_failures, latest.redacted()),
                 outcome::unknown};
}

/// Not at the first free place, or a blocked thread would be woken for each row.
void bulk_core::wake_producers(decided<void>& out) {
    if (producers_.empty()) return;
    if (const auto refusal = too_many_failures()) return producers_.answer_all(*refusal, out);
    if (waiting_rows_ <= max_waiting_rows() / 2 && held_bytes_ <= options_.max_bytes / 4 * 3)
        producers_.answer_all({}, out);
}

std::vector<bulk_core::flush_state*> bulk_core::take_finished_flushes() {
    std::vector<flush_state*> finished;
    for (; !flushes_.empty() && ledger_.has_finished(flushes_.front()->covers); flushes_.pop_front()) {
        flush_state* const next = finished.emplace_back(flushes_.front());
        next->keep(ledger_.take_failures(next->covers));
    }
    return finished;
}

void bulk_core::send(request_ptr request) {
    future<result> answer = execute_bulk_request(db_, *request);
    answer.then([self = shared_from_this(), request = std::move(request)](
                    const expected<result>& got) mutable { self->on_answer(std::move(request), got); });
}

void bulk_core::on_answer(request_ptr request, const expected<result>& answer) {
    if (!answer) return on_failure(std::move(request), answer.error());
    request->was_retried = answer->info().attempts > 1;
    executor* const here = executor::current();
    lock held{stored_mutex_};
    std::vector<request_ptr>& stored = stored_on_[here];
    stored.push_back(std::move(request));
    if (stored.size() > 1) return;
    held.unlock();
    ready_future<void>(here, {}).then(
        [self = shared_from_this(), here](const expected<void>&) { self->settle(here); });
}

/// Books the writes that one loop has seen stored in its turn. One by one, each would contend with the
/// producer.
void bulk_core::settle(const executor* loop) {
    std::vector<request_ptr> stored;
    {
        const lock held{stored_mutex_};
        stored.swap(stored_on_[loop]);
    }
    if (stored.empty()) return;
    const auto now = db_.now();
    lock held{mutex_};
    for (const request_ptr& request : stored) {
        // The session's own retries would otherwise hide an overload.
        request->was_retried ? limit_.on_overload(request->sent_in)
                             : limit_.on_success(request->sent_in, now - request->sent_at);
        for (const bulk_row& row : request->rows) ledger_.store(row.ticket);
        held_bytes_ -= request->bytes;
    }
    in_flight_ -= stored.size();
    failing_since_.reset();
    last_stored_at_ = now;
    advance(std::move(held));
}

void bulk_core::on_failure(request_ptr request, const error& cause) {
    settle(executor::current());  // What was stored just before may have ended an outage.
    const auto now = db_.now();
    lock held{mutex_};
    --in_flight_;
    request->may_have_run = request->may_have_run || cause.outcome() == outcome::unknown;
    if (signals_overload(cause)) limit_.on_overload(request->sent_in);
    note_outage(*request, cause, now);

    const bool is_safe = may_send_again(*request);
    // A full budget is no failure of the cluster's, and is waited out however long that takes.
    const bool lacks_budget = cause.code() == errc::overloaded;
    const auto pause = is_transient(cause) && !lacks_budget
                           ? request->tries.next_pause(now, options_.retry_for)
                           : std::nullopt;
    if (is_safe && (lacks_budget || pause)) {
        waiting_rows_ += request->rows.size();
        ++resent_;
        advance(std::move(held));
        (pause ? db_.after(*pause) : db_.capacity())
            .then([self = shared_from_this(), request = std::move(request)](
                      const expected<void>& end) mutable { self->on_pause_over(std::move(request), end); });
        return;
    }
    if (is_safe && request->rows.size() > 1 && !is_transient(cause) && cause.code() != errc::closed) {
        split(*request);
    } else {
        fail(*request, cause);
    }
    advance(std::move(held));
}

void bulk_core::on_pause_over(request_ptr request, const expected<void>& paused) {
    lock held{mutex_};
    queue_.add_again(std::move(request));
    if (!paused) fail_queue(paused.error());
    advance(std::move(held));
}

void bulk_core::on_rate_allows(const expected<void>& paused) {
    lock held{mutex_};
    awaits_rate_ = false;
    if (!paused) fail_queue(paused.error());
    advance(std::move(held));
}

/// Asked only now, since more is known of text once it has been prepared.
bool bulk_core::may_send_again(bulk_request& request) const noexcept {
    if (!request.may_have_run) return true;
    const expected<statement_info> info = inspect_bulk_write(db_, request.rows.front().write);
    return info && info->is_idempotent;
}

/// One bad row must not take the others of its group with it.
void bulk_core::split(bulk_request& group) {
    for (bulk_row& row : group.rows) {
        auto single = std::make_unique<bulk_request>();
        single->timestamp = group.timestamp;
        single->may_have_run = group.may_have_run;
        single->bytes = row.bytes;
        single->rows.push_back(std::move(row));
        queue_.add_again(std::move(single));
        ++waiting_rows_;
        ++resent_;
    }
}

void bulk_core::fail(const bulk_request& request, const error& cause) {
    const cql::outcome fate = request.may_have_run ? outcome::unknown : outcome::not_executed;
    const error overall = cause.outcome() == fate ? cause : cause.with_outcome(fate);
    for (const bulk_row& row : request.rows) ledger_.fail(row.ticket, overall);
    held_bytes_ -= request.bytes;
}

void bulk_core::fail_queue(const error& cause) {
    while (!queue_.empty()) {
        const request_ptr next = queue_.take();
        waiting_rows_ -= next->rows.size();
        fail(*next, cause);
    }
}

/// In a long outage the waiting writes fail together. A few at a time, each after a timeout, they would take
/// hours.
void bulk_core::note_outage(const bulk_request& request, const error& cause, pacing_clock::time_point now) {
    constexpr std::chrono::nanoseconds shortest_outage = std::chrono::seconds{30};
    if (cause.code() == errc::closed) return fail_queue({errc::closed, "the session is closed"});
    if (!is_transient(cause) || cause.code() == errc::overloaded) return;
    failing_since_ = failing_since_.value_or(std::max(request.sent_at, last_stored_at_));
    const auto outage = now - *failing_since_;
    if (outage < std::max(options_.retry_for, shortest_outage)) return;
    fail_queue({errc_of(cause),
                fmt::format("given up while it waited, because the cluster has stored nothing for {} s: {}",
                            outage / std::chrono::seconds{1}, cause.redacted())});
}

}  // namespace cql::detail
