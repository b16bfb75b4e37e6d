#include "server/engine/write/commit.hpp"

#include <algorithm>
#include <set>

#include "server/engine/trace.hpp"
#include "server/engine/write/conditions_check.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

/// Cassandra's default thresholds, for a batch of more than one partition.
constexpr std::size_t batch_size_to_warn = std::size_t{5} << 10;
constexpr std::size_t batch_size_to_fail = std::size_t{50} << 10;
constexpr std::size_t unlogged_partitions_to_warn = 10;

void check_batch_size(const pending_writes& pending, batch_type type, const execution& call) {
    std::set<std::pair<std::string_view, std::string_view>> partitions;
    for (const auto& [target, change] : pending.mutations)
        partitions.emplace(target->keyspace(), detail::as_text(change.where.routing_key));
    const std::size_t size = pending.size;
    if (partitions.size() <= 1) return;
    if (size > batch_size_to_fail) reject_invalid("Batch too large");
    const table& first = *pending.mutations.front().target;
    if (size > batch_size_to_warn) {
        call.warn(fmt::format("Batch for [{}.{}] is of size {}, exceeding specified threshold of {} by {}.",
                              first.keyspace(), first.name(), size, batch_size_to_warn,
                              size - batch_size_to_warn));
    }
    if (type != batch_type::logged && partitions.size() > unlogged_partitions_to_warn) {
        call.warn(fmt::format(
            "Unlogged batch covering {} partitions detected against table [{}.{}]. You should use a "
            "logged batch for atomicity, or asynchronous writes for performance.",
            partitions.size(), first.keyspace(), first.name()));
    }
}

void apply(database& db, std::span<pending_write> pending, const execution& call) {
    if (call.trace) call.trace->note("Determining replicas for mutation");
    for (const auto& [target, change] : pending) {
        const keyspace& space = db.keyspace_named(target->keyspace());
        space.require_modifiable();
        if (target->has_counters() && call.consistency == consistency::any) {
            reject_invalid("Consistency level ANY is not yet supported for counter table {}", target->name());
        }
        const token home = target->tablets.placed_at(change.where.token);
        db.members.require_replicas(space, home, call.consistency, call.coordinator);
        if (call.trace) {
            call.trace->note_on_replicas(space, home, fmt::format("Adding to {} memtable", target->name()));
        }
    }
    for (auto& [target, change] : pending) target->data().apply(std::move(change));
}

}  // namespace

answer commit(database& db, std::span<const bound_write> writes, const execution& call,
              std::optional<batch_type> batch) {
    const bool is_conditional =
        std::ranges::any_of(writes, [](const bound_write& each) { return each.statement->is_conditional(); });
    if (is_serial(call.consistency)) {
        reject_invalid("{}", is_conditional
                                 ? "A serial level is not supported as conditional update commit consistency"
                                 : "You must use conditional updates for serializable writes");
    }
    std::optional<page> verdict;
    if (is_conditional) {
        conditions_check check{db, writes, call};
        const bool holds = check.holds();
        verdict = check.report(holds, batch.has_value());
        if (!holds) return std::move(*verdict);
    }
    // A conditional write takes its time from the coordinator, whatever the client says.
    const std::int64_t timestamp =
        call.timestamp && !is_conditional ? *call.timestamp : db.new_timestamp(call.write_time());
    pending_writes pending;
    for (const auto& [statement, values] : writes)
        statement->add_writes(pending, {db, call, values}, timestamp);
    for (pending_write& each : pending.mutations) {
        // In Cassandra, a conditional batch can so delete a partition or range, and write into it.
        for (range_tombstone& deletion : each.change.tombstones)
            deletion.deleted_at -= is_conditional ? 1 : 0;
    }
    if (batch) check_batch_size(pending, *batch, call);
    apply(db, pending.mutations, call);
    return verdict ? answer{std::move(*verdict)} : answer{};
}

}  // namespace cql::server
