#include "data/bulk/scan_core.hpp"

#include "data/bulk/error_kinds.hpp"

namespace cql::detail {
namespace {

scan_state starting_state(const scan_identity& scan, const scan_checkpoint& checkpoint) {
    if (checkpoint.empty()) {
        scan_state fresh{scan};
        fresh.unread.push_back({fresh.whole()});
        return fresh;
    }
    scan_state resumed = scan_state::decode(checkpoint);
    resumed.check_is_of(scan);
    return resumed;
}

}  // namespace

scan_core::scan_core(const session& db, scan_query query, const scan_options& options)
    : db_{db},
      home_{loop_of(db)},
      query_{std::move(query)},
      concurrency_{options.concurrency},
      retry_for_{options.retry_for},
      ledger_{starting_state(query_.identity(), options.resume_from), options.concurrency},
      rate_{options.rows_per_second} {}

future<scan_core::next_result> scan_core::next_page() {
    lock held{mutex_};
    reads_ahead_ = true;
    future<next_result> page = readers_.add(home_, weak_from_this());
    advance(std::move(held));
    return page;
}

void scan_core::finish(scan_receipt& receipt) {
    const lock held{mutex_};
    if (receipt.page) ledger_.finish_page(*std::exchange(receipt.page, std::nullopt));
}

void scan_core::give_back(const scanned_result& page) {
    lock held{mutex_};
    arrived_.push_front({next_result{page}});
    advance(std::move(held));
}

scan_state scan_core::state() const {
    const lock held{mutex_};
    return ledger_.state();
}

void scan_core::stop_reading_ahead() {
    const lock held{mutex_};
    reads_ahead_ = false;
}

void scan_core::wake() { advance(lock{mutex_}); }

void scan_core::advance(lock held) {
    decided<next_result> answers;
    const std::chrono::nanoseconds rate_wait = hand_out(answers);
    std::vector<fetch> chosen = choose_fetches();
    const bool has_read_all =
        fetching_ == 0 && arrived_.empty() && to_fetch_.empty() && !ledger_.has_untouched();
    if (has_read_all && end_ == end_check::passed) readers_.answer_all(next_result{}, answers);
    const bool checks_end = has_read_all && end_ == end_check::due && !readers_.empty();
    if (checks_end) end_ = end_check::running;
    held.unlock();

    if (checks_end) check_end({});
    for (fetch& each : chosen) send(std::move(each));
    if (rate_wait.count() != 0)
        db_.after(rate_wait).then(std::bind_front(&scan_core::on_rate_allows, shared_from_this()));
    answers.deliver();
}

std::chrono::nanoseconds scan_core::hand_out(decided<next_result>& out) {
    readers_.drop_cancelled(out);
    while (!readers_.empty() && !arrived_.empty() && !awaits_rate_) {
        arrival& next = arrived_.front();
        if (next.outcome) {
            const auto now = db_.now();
            const std::chrono::nanoseconds wait = rate_.wait_at(now);
            awaits_rate_ = wait.count() != 0;
            if (awaits_rate_) return wait;
            rate_.spend((*next.outcome)->answer.size(), now);
        }
        if (next.sequel) to_fetch_.push_back(*std::move(next.sequel));
        const bool is_failure = !next.outcome;
        readers_.answer_oldest(std::move(next.outcome), out);
        arrived_.pop_front();
        if (is_failure) forget_failures();
    }
    return {};
}

/// One outage fails many fetches. Once it has been reported the others are just tried again, with the next
/// call.
void scan_core::forget_failures() {
    reads_ahead_ = false;
    for (arrival& each : arrived_) {
        if (!each.outcome) to_fetch_.push_back(*std::move(each.sequel));
    }
    std::erase_if(arrived_, [](const arrival& each) { return !each.outcome; });
}

std::vector<scan_core::fetch> scan_core::choose_fetches() {
    std::vector<fetch> chosen;
    if (!reads_ahead_ && readers_.empty()) return chosen;
    for (; fetching_ + arrived_.size() < concurrency_; ++fetching_) {
        if (!to_fetch_.empty()) {
            chosen.push_back(std::move(to_fetch_.front()));
            to_fetch_.pop_front();
        } else if (ledger_.has_untouched()) {
            const auto piece = ledger_.start_piece(
                [&](std::uint64_t place) { return query_.next_border(db_.metadata(), place); });
            const auto& [span, paging_state] = piece->unfinished;
            chosen.push_back({piece, span, paging_state, !paging_state.empty()});
        } else {
            break;
        }
    }
    return chosen;
}

void scan_core::send(fetch next) {
    next.tries.note_try(db_.now());
    future<result> page = db_.execute(query_.page_of(next.span, next.paging_state));
    page.then(std::bind_front(&scan_core::on_answer, shared_from_this(), std::move(next)));
}

void scan_core::on_answer(fetch asked, const expected<result>& answer) {
    if (!answer) return on_failure(std::move(asked), answer.error());
    if (const auto gone = query_.find_table_gone(db_.metadata())) return report(std::move(asked), *gone);
    on_page(asked, *answer);
}

void scan_core::on_page(const fetch& asked, const result& page) {
    lock held{mutex_};
    --fetching_;
    const scan_ledger::page_id id = scan_ledger::add_page(asked.piece, page.paging_state(), page.size());
    std::optional<fetch> sequel;
    if (page.has_more()) sequel = fetch{asked.piece, asked.span, page.paging_state()};
    if (page.size() != 0) {
        const auto receipt = std::make_shared<scan_receipt>(weak_from_this(), id);
        arrived_.push_back({next_result{{page, receipt}}, std::move(sequel)});
    } else {
        ledger_.finish_page(id);
        if (sequel) to_fetch_.push_back(*std::move(sequel));
    }
    advance(std::move(held));
}

std::optional<std::chrono::nanoseconds> scan_core::pause_after(const error& cause,
                                                               retry_schedule& tries) const noexcept {
    return is_transient(cause) ? tries.next_pause(db_.now(), retry_for_) : std::nullopt;
}

void scan_core::on_failure(fetch asked, const error& cause) {
    // Another version of the server may not take a stored paging state. Without it, rows only come again.
    if (asked.is_from_checkpoint && cause.code() == errc::protocol_error)
        return send({asked.piece, asked.span});

    const auto pause = pause_after(cause, asked.tries);
    if (!pause) return report(std::move(asked), query_.find_table_gone(db_.metadata()).value_or(cause));
    db_.after(*pause).then(std::bind_front(&scan_core::on_pause_over, shared_from_this(), std::move(asked)));
}

void scan_core::on_pause_over(fetch asked, const expected<void>& paused) {
    if (!paused) return report(std::move(asked), paused.error());
    lock held{mutex_};
    --fetching_;
    to_fetch_.push_front(std::move(asked));
    advance(std::move(held));
}

/// The metadata lags behind another client's DROP and CREATE, and meanwhile each range would seem to be
/// empty.
void scan_core::check_end(retry_schedule tries) {
    tries.note_try(db_.now());
    db_.execute(query_.table_id_query())
        .then([self = shared_from_this(), tries](const expected<result>& answer) mutable {
            const auto pause = answer ? std::nullopt : self->pause_after(answer.error(), tries);
            if (!pause) return self->on_table_id(answer);
            self->db_.after(*pause).then([self, tries](const expected<void>&) { self->check_end(tries); });
        });
}

void scan_core::on_table_id(const expected<result>& answer) {
    std::optional<error> problem;
    try {
        problem = query_.find_table_gone(answer.value().maybe_one<uuid>());
    } catch (...) {
        problem = error::from_current_exception();
    }
    decided<next_result> refused;
    lock held{mutex_};
    end_ = problem ? end_check::due : end_check::passed;
    if (problem) readers_.answer_all(*problem, refused);
    advance(std::move(held));
    refused.deliver();
}

void scan_core::on_rate_allows(const expected<void>& paused) {
    decided<next_result> refused;
    lock held{mutex_};
    awaits_rate_ = false;
    if (!paused) readers_.answer_all(paused.error(), refused);
    advance(std::move(held));
    refused.deliver();
}

void scan_core::report(fetch asked, const error& cause) {
    asked.tries = {};
    lock held{mutex_};
    --fetching_;
    if (reads_ahead_ || !readers_.empty()) {
        arrived_.push_back({cause, std::move(asked)});
    } else {
        to_fetch_.push_back(std::move(asked));
    }
    advance(std::move(held));
}

}  // namespace cql::detail
