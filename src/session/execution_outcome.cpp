// An execution's way back: from a node's answer to the caller's future.
#include <algorithm>
#include <set>

#include "session/execution.hpp"
#include "session/schema_wait.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

/// How many more times than once a node is told the statements that it keeps forgetting, before that counts
/// as its failure.
constexpr std::size_t spare_preparations = 2;

}  // namespace

void execution::conclude_attempt(protocol::answer& answer, const connection& via) noexcept {
    if (auto* const done = std::get_if<protocol::executed>(&answer)) [[likely]]
        return on_result(*done, via);
    on_error(std::get<error>(answer), via.peer());
}

void execution::on_error(const error& cause, const endpoint& node) noexcept {
    if (cause.code() == errc::unprepared) {
        if (const statement_body* const part = forgotten_part(*cause.server())) {
            aim_at(node);
            return worker_.preparing().join(preparation_key(*part, {}), node, *this);
        }
    }
    // A conditional write can find too few replicas to commit what it has already won the right to.
    const bool may_be_decided =
        traits_.conditional && cause.code() == errc::unavailable && !is_serial(cause.server()->consistency);
    retry_or_fail(may_be_decided ? cause.with_outcome(outcome::unknown) : cause, node);
}

/// The statement to prepare again, or null if the node has had its chances. A node names one at a time.
const statement_body* execution::forgotten_part(const server_details& refusal) {
    std::set<const prepared_statement*> distinct;
    const statement_body* named = nullptr;
    for (const statement_body& part : parts()) {
        const prepared_statement* const bound = target_of(part);
        if (!bound || !distinct.insert(bound).second) continue;
        // If no id matches, it has changed since the request was sent, and any of them leads to a new try.
        if (!named || bound->current().id == refusal.statement_id) named = &part;
    }
    return count_preparation() <= distinct.size() + spare_preparations ? named : nullptr;
}

void execution::on_result(protocol::executed& done, const connection& via) noexcept {
    withdraw();
    page& content = *done.page;
    content.info.coordinator = via.peer();
    content.info.attempts = static_cast<std::uint32_t>(failure_count() + 1);
    content.asked_for_page = options_.asks_for_page;

    // Only a SELECT's columns are worth remembering: those of a conditional write vary with its outcome.
    if (sent_revision_ && traits_.is == statement_traits::kind::select && content.columns &&
        (content.columns != expected_columns || !done.new_metadata_id.empty())) [[unlikely]] {
        target_of(single_)->revise({sent_revision_->id, to_blob(done.new_metadata_id), content.columns});
    }
    if (sampled_ && content.info.trace_id) [[unlikely]]
        worker_.tracing().collect(*content.info.trace_id);
    if (!done.changed) [[likely]]
        return finish(result{std::move(done.page)});

    await_schema(worker_, via.peer(), *done.changed, due(),
                 [this, answer = std::move(done.page)](bool agreed) {
                     answer->info.schema_agreed = agreed;
                     finish(result{answer});
                 });
}

void execution::finish(expected<result> ending) noexcept {
    // The future may be kept for long, and the budget no longer counts these.
    single_.values = {};
    single_.text.reset();
    batch_.reset();
    options_.rare.reset();
    return_budget();
    complete(std::move(ending));
}

}  // namespace cql::detail
