// An execution's way back: from a node's answer to the caller's future.
#include <algorithm>
#include <set>

#include "session/execution.hpp"
#include "session/schema_wait.hpp"
#include "session/scylla_conditions.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

/// How often a node is told the statements that it keeps forgetting, before that counts as its failure.
constexpr std::size_t max_preparations = 3;

}  // namespace

void execution::conclude(const attempt& done, protocol::answer& answer, const connection& link) noexcept {
    if (auto* const success = std::get_if<protocol::executed>(&answer)) [[likely]]
        return on_result(done, *success, link);
    on_error(std::get<error>(answer), link);
}

void execution::on_error(const error& cause, const connection& link) noexcept {
    if (cause.code() == errc::unprepared && count_preparation(link.record().host_id) <= max_preparations) {
        // The node names only the first that it lacks, and most likely lacks the others too.
        std::set<const prepared_statement*> distinct;
        forgotten_.clear();
        for (const statement_body& part : parts()) {
            if (part.target && distinct.insert(target_of(part)).second)
                forgotten_.emplace_front(target_of(part));
        }
        aim_at(link.record().host_id);
        if (!is_linked()) proceed();
        return;
    }
    const bool unsure = cause.code() == errc::unavailable && may_run_in_part(*cause.server());
    retry_or_fail(unsure ? cause.with_outcome(outcome::unknown) : cause, link);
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

void execution::on_result(const attempt& winner, protocol::executed& done, const connection& link) noexcept {
    succeed(winner);
    page& content = *done.page;
    content.info.coordinator = link.peer();
    describe_attempts(winner, content.info);
    content.asked_for_page = options_.asks_for_page;
    if (!content.info.custom_payload.empty() && link.extensions().tablets) [[unlikely]]
        take_tablet(content.info);
    if (traits_.conditional && link.extensions().is_scylla) [[unlikely]]
        order_as_cassandra(content, parts(), worker_.core());

    // Only a SELECT's columns are worth remembering: those of a conditional write vary with its outcome.
    if (winner.revision && traits_.is == statement_traits::kind::select && content.columns &&
        (content.columns != winner.expected_columns || !done.new_metadata_id.empty())) [[unlikely]] {
        target_of(single_)->revise({winner.revision->id, to_blob(done.new_metadata_id), content.columns});
    }
    if (sampled_ && content.info.trace_id) [[unlikely]]
        worker_.tracing().collect(*content.info.trace_id);
    if (!done.changed) [[likely]]
        return finish(result{std::move(done.page)});

    await_schema(worker_, link.record().host_id, *done.changed, expiry(),
                 [this, answer = std::move(done.page)](bool agreed) {
                     answer->info.schema_agreed = agreed;
                     finish(result{answer});
                 });
}

/// It does not name its table, so it counts only for a statement whose markers do.
void execution::take_tablet(execution_info& info) noexcept {
    const auto told = info.custom_payload.extract(protocol::tablet_payload_key);
    const prepared_statement* const bound = target_of(single_);
    if (told && bound && !bound->table.empty())
        worker_.routes().learn_tablet(bound->keyspace, bound->table, told.mapped(), info.coordinator);
}

void execution::finish(expected<result> ending) noexcept {
    if (ending) [[likely]] {
        worker_.counts().latency.add(worker_.loop().recent_time() - started_);
    } else if (!worker_.core().is_forked()) {
        worker_.counts().errors.add(ending.error());
    }
    if (watcher_) [[unlikely]]
        end_watcher(ending);
    if (worker_.core().values().slow_query_threshold) [[unlikely]]
        log_if_slow(ending);
    // The future may be kept for long, and the budget no longer counts these.
    single_.values = {};
    single_.text.reset();
    batch_.reset();
    options_.rare.reset();
    return_budget();
    complete(std::move(ending));
}

}  // namespace cql::detail
