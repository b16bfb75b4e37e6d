// An execution's way back: from a node's answer to the caller's future.
#include <algorithm>
#include <set>

#include "session/execution.hpp"
#include "session/schema_wait.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

/// How often a node is told the statements that it keeps forgetting, before that counts as its failure.
constexpr std::size_t max_preparations = 3;

}  // namespace

void execution::conclude_attempt(protocol::answer& answer, const connection& via) noexcept {
    if (auto* const done = std::get_if<protocol::executed>(&answer)) [[likely]]
        return on_result(*done, via);
    on_error(std::get<error>(answer), via.peer());
}

void execution::on_error(const error& cause, const endpoint& node) noexcept {
    if (cause.code() == errc::unprepared && count_preparation() <= max_preparations) {
        // The node names only the first that it lacks, and most likely lacks the others too.
        std::set<const prepared_statement*> distinct;
        for (const statement_body& part : parts()) {
            if (part.target && distinct.insert(target_of(part)).second)
                forgotten_.emplace_back(target_of(part));
        }
        aim_at(node);
        return proceed();
    }
    const bool unsure = cause.code() == errc::unavailable && may_run_in_part(*cause.server());
    retry_or_fail(unsure ? cause.with_outcome(outcome::unknown) : cause, node);
}

/// Whether a node can have applied some of it before it found too few replicas.
bool execution::may_run_in_part(const server_details& unavailable) const noexcept {
    // A conditional write can lack the replicas to commit what it has already won the right to.
    if (traits_.conditional) return !is_serial(unavailable.consistency);
    // Partitions are checked and written one by one, except in a logged batch.
    if (batch_)
        return batch_->type != batch_type::logged && (batch_->parts.size() > 1 || traits_.many_partitions);
    return traits_.many_partitions;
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
