#include "session/loop_metrics.hpp"

#include <algorithm>

namespace cql::detail {
namespace {

/// `all` is ordered by host id.
node_metrics& entry_for(const node& member, std::vector<node_metrics>& all) {
    const auto host_id = [](const node_metrics& each) { return each.node.host_id; };
    const auto found = std::ranges::lower_bound(all, member.host_id, {}, host_id);
    return found != all.end() && host_id(*found) == member.host_id ? *found : *all.insert(found, {member});
}

}  // namespace

void loop_metrics::set_nodes(std::shared_ptr<const ring> nodes, std::vector<ref<node_record>> records) {
    const std::lock_guard lock{mutex_};
    nodes_.swap(nodes);
    records_.swap(records);
}

void loop_metrics::add_to(metrics& totals) const {
    const latency_histogram successes = latency.get();
    totals.latency += successes;
    totals.requests += successes.count() + errors.add_to(totals.errors);
    totals.retries += retries.get();
    totals.speculations += speculations.get();
    totals.over_retry_budget += over_retry_budget.get();
    totals.queued += queued.get();

    std::unique_lock lock{mutex_};
    const std::shared_ptr<const ring> nodes = nodes_;
    const std::vector<ref<node_record>> records = records_;
    lock.unlock();
    for (std::size_t index = 0; index < records.size(); ++index) {
        if (!records[index]) continue;
        const node_record& own = *records[index];
        node_metrics& entry = entry_for(nodes->nodes()[index], totals.nodes);
        entry.attempts += own.attempts.get();
        own.errors.add_to(entry.errors);
        entry.retries += own.retries.get();
        entry.speculations += own.speculations.get();
        entry.latency += own.latency.get();
        entry.connections += own.connections.get();
        entry.in_flight += own.in_flight.get();
        entry.orphans += own.orphans.get();
    }
}

}  // namespace cql::detail
