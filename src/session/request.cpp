#include "session/request.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/durations.hpp"
#include "session/budget.hpp"
#include "session/worker.hpp"

namespace cql::detail {
namespace {

/// A retry policy can go on for ever, but an error's list of attempts cannot.
constexpr std::size_t max_failures = 100;

}  // namespace

request::attempt_history& request::history() {
    if (!history_) history_ = std::make_unique<attempt_history>();
    return *history_;
}

void request::proceed() noexcept {
    if (!try_to_send()) worker_.wait_for_room(*this);
}

bool request::try_to_send() noexcept {
    if (detour()) [[unlikely]]
        return true;
    connection* via = nullptr;
    if (!succeeds([&] { via = choose_connection(); })) return true;
    if (!via) return false;
    sent_via_ = via;
    stream_ = write(*via);
    return true;
}

/// Null if the request has to wait. Throws if there is nothing to wait for.
connection* request::choose_connection() {
    if (worker_.is_stopped()) [[unlikely]]
        throw session_closed();
    router& routes = worker_.routes();
    routing_info where = route();
    routes.locate(where);

    if (!history_ && !(rare_ && rare_->host_id)) [[likely]] {
        if (connection* const first = routes.first_choice(where); first && !lack_of(*first)) [[likely]]
            return first;
    } else if (history_ && history_->target) {
        const pool* const target = routes.pool_at(*history_->target);
        if (target && target->ready() && !lack_of(*target->ready())) return target->available();
    }
    return follow_plan(where);
}

connection* request::follow_plan(const routing_info& where) {
    // A node whose connection broke has refused nothing, and may be asked again once it is back.
    const auto has_refused = [&](const pool& candidate) {
        return history_ && std::ranges::any_of(history_->failures, [&](const node_failure& earlier) {
                   return earlier.error.server() && earlier.node == candidate.member().endpoint;
               });
    };
    const bool pinned = rare_ && rare_->host_id;
    const std::vector<pool*>& plan =
        pinned ? worker_.routes().plan(*rare_->host_id) : worker_.routes().plan(where);
    bool some_are_busy = false;
    bool some_refused = false;
    const char* lack = nullptr;
    for (const pool* const candidate : plan) {
        if (has_refused(*candidate)) {
            some_refused = true;
        } else if (candidate->ready() && lack_of(*candidate->ready())) {
            lack = lack_of(*candidate->ready());
        } else if (connection* const via = candidate->available()) {
            return via;
        } else {
            some_are_busy = some_are_busy || candidate->is_up();
        }
    }
    if (some_are_busy || (!plan.empty() && !some_refused && !lack)) return nullptr;
    if (failure_count() != 0) throw history_->failures.back().error;
    if (lack) throw error{errc::unsupported_protocol, lack};
    throw error{errc::no_node_available,
                pinned ? "the session does not connect to the node given to route_to"
                       : "the load-balancing policy offers no node that the session connects to"};
}

void request::on_answer(protocol::answer&& answer) noexcept {
    conclude_attempt(answer, *std::exchange(sent_via_, nullptr));
}

void request::record(const error& cause, const endpoint& node) {
    attempt_history& so_far = history();
    so_far.failures.push_back({node, cause});
    so_far.target.reset();
    so_far.preparations = 0;
    so_far.may_have_run = so_far.may_have_run || cause.outcome() == outcome::unknown;
}

void request::retry_or_fail(const error& cause, const endpoint& node) noexcept {
    record(cause, node);
    if ((history_->may_have_run && !idempotent_) || worker_.is_stopped() || failure_count() == max_failures) {
        return fail(cause);
    }
    retry_decision decision = retry_decision::fail;
    const auto decide = [&] {
        router& routes = worker_.routes();
        retry_policy& policy = rare_ && rare_->retry ? routes.retry(rare_->retry) : routes.retry();
        decision = policy.decide({cause, node, failure_count(), consistency_, idempotent_}, routes);
    };
    if (!succeeds(decide)) return;
    if (decision == retry_decision::fail) return fail(cause);
    if (decision == retry_decision::same_node) aim_at(node);
    proceed();
}

void request::on_deadline() {
    if (!sent_via_) return job::on_deadline();
    const ref<connection> via{std::exchange(sent_via_, nullptr)};
    const error late{errc::timeout, fmt::format("no answer within {}", format_duration(timeout_)),
                     outcome::unknown};
    record(late, via->peer());
    via->abandon(stream_);
    fail(late);
}

void request::fail(const error& cause) noexcept {
    withdraw();
    if (failure_count() == 0) return deliver(cause);
    deliver(cause.with_attempts(std::move(history_->failures))
                .with_outcome(history_->may_have_run ? outcome::unknown : outcome::not_executed));
}

}  // namespace cql::detail
