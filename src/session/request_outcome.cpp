// What follows an attempt: its answer, a retry, another attempt beside it, or the request's end.
#include <algorithm>

#include "connection/connection.hpp"
#include "session/request.hpp"
#include "session/worker.hpp"

namespace cql::detail {
namespace {

/// A retry policy can go on for ever, but an error's list of attempts cannot.
constexpr std::size_t max_failures = 100;

/// Any node would say the same, so the other attempts are not worth waiting for.
bool is_about_the_statement(const error& cause) noexcept {
    const std::error_code code = cause.code();
    return code == errc::syntax_error || code == errc::invalid_query || code == errc::unauthorized;
}

error no_longer_wanted() { return {errc::cancelled, "given up", outcome::unknown}; }

}  // namespace

request::attempt_history& request::history() {
    if (!history_) history_ = std::make_unique<attempt_history>(attempt_history{consistency_});
    return *history_;
}

connection& request::land(attempt& ended, const error* failure) noexcept {
    node_record& target = ended.link->record();
    const io::duration latency = worker_.loop().recent_time() - ended.sent_at;
    const bool is_speculative = ended.sent_as == purpose::speculation;
    --in_flight_;
    target.count_end(latency, failure);
    worker_.loop().traffic().on_end(latency);
    if (!failure || failure->code() != errc::cancelled) [[likely]] {
        worker_.routes().report(target, latency, failure, is_speculative);
        if (failure && ended.sent_as == purpose::retry && failure->code() != errc::unprepared)
            worker_.retries().spend();
    }
    if (watcher_) [[unlikely]]
        tell_observer([&] { watcher_->on_attempt({target.last_known, latency, failure, is_speculative}); });
    return *std::exchange(ended.link, nullptr);
}

ref<connection> request::give_up(attempt& unanswered, const error& cause) noexcept {
    ref<connection> link{&land(unanswered, &cause)};
    link->abandon(unanswered.stream);
    return link;
}

void request::report_observer_exception() const noexcept {
    worker_.loop().report("the request observer threw: {}", error::from_current_exception().redacted());
}

void request::on_answer(attempt& done, protocol::answer& answer) noexcept {
    conclude(done, answer, land(done, std::get_if<error>(&answer)));
}

void request::record(const error& cause, const connection& link) {
    attempt_history& so_far = history();
    so_far.failures.push_back({link.peer(), cause});
    // A node whose connection broke has refused nothing, and may be asked again once it is back.
    if (cause.server()) so_far.refused_by.push_back(link.record().host_id);
    so_far.target.reset();
    so_far.preparations.clear();
    so_far.may_have_run = so_far.may_have_run || cause.outcome() == outcome::unknown;
}

bool request::budget_allows() noexcept {
    if (worker_.retries().allows_one(worker_.loop().recent_time())) return true;
    ++worker_.counts().over_retry_budget;
    return false;
}

retry_decision request::decide(const error& cause, const connection& link) {
    if (history_->may_have_run && !idempotent_) return retry_decision::fail;
    router& routes = worker_.routes();
    const failed_attempt failed{cause,        link.peer(), history_->failures.size(),
                                consistency_, idempotent_, consistency_ != history_->first_consistency};
    const retry_decision decision =
        routes.policies().retry(rare_ ? rare_->retry : nullptr).decide(failed, routes);
    if (is_serial(decision.consistency.value_or(consistency_)) != is_serial(consistency_))
        return retry_decision::fail;
    // Those that a lost connection takes with it come all at once, and say nothing about the cluster's load.
    const bool is_over_budget =
        decision.action != retry_decision::verb::fail && cause.server() && !budget_allows();
    return is_over_budget ? retry_decision::fail : decision;
}

void request::retry_or_fail(const error& cause, const connection& link) noexcept {
    record(cause, link);
    if (worker_.is_stopped() || history_->failures.size() >= max_failures) return fail(cause);
    retry_decision decision;
    if (!succeeds([&] { decision = decide(cause, link); })) return;
    if (decision.action == retry_decision::verb::fail) {
        if ((!is_in_flight() && !is_linked()) || is_about_the_statement(cause)) fail(cause);
        return;
    }
    ++link.record().retries;
    ++worker_.counts().retries;
    consistency_ = decision.consistency.value_or(consistency_);
    history_->next = cause.server() ? purpose::retry : purpose::ordinary;
    if (decision.action == retry_decision::verb::same_node) aim_at(link.record().host_id);
    if (!is_linked()) proceed();
}

void request::on_not_prepared(const error& cause) noexcept {
    if (!is_in_flight()) fail(cause);
}

void request::settle_history(const attempt& winner) noexcept {
    if (winner.sent_as == purpose::speculation) worker_.retries().refund();
    each_in_flight([&](attempt& outrun) {
        // One that was sent later may have been about to be faster.
        give_up(outrun, outrun.sent_at <= winner.sent_at
                            ? error{errc::timeout, "a later attempt was faster", outcome::unknown}
                            : no_longer_wanted());
    });
}

void request::describe_attempts(const attempt& winner, execution_info& info) const noexcept {
    info.consistency = winner.consistency;
    if (!history_) [[likely]]
        return;
    info.attempts = static_cast<std::uint32_t>(history_->failures.size() + 1);
    info.speculations = static_cast<std::uint16_t>(history_->speculations);
    info.downgraded = winner.consistency != history_->first_consistency;
}

void request::on_deadline() {
    if (due() < expiry()) return speculate();
    if (!is_in_flight()) return fail_unsent();
    fail(no_answer_within(timeout_));
}

void request::speculate() {
    if (!is_in_flight() || is_linked()) return keep_deadline();
    // In case there is no node or no budget for it now.
    const io::instant now = worker_.loop().recent_time();
    const io::duration pause = std::max<io::duration>(now - started_, std::chrono::milliseconds{1});
    worker_.loop().schedule(*this, std::min(now + pause, expiry()));
    if (!budget_allows()) return;
    history().next = purpose::speculation;
    if (!try_to_send()) history_->next = purpose::ordinary;
}

void request::fail(const error& cause) noexcept {
    withdraw();
    set_queued(false);
    each_in_flight([&](attempt& unanswered) {
        const bool is_own = cause.code() == errc::timeout || cause.code() == errc::cancelled;
        const error own = is_own ? cause.with_outcome(outcome::unknown) : no_longer_wanted();
        record(own, *give_up(unanswered, own));
    });
    if (!history_ || history_->failures.empty()) return deliver(cause);
    deliver(cause.with_attempts(std::move(history_->failures))
                .with_outcome(history_->may_have_run ? outcome::unknown : outcome::not_executed));
}

}  // namespace cql::detail
