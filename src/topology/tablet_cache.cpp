#include "topology/tablet_cache.hpp"

#include <algorithm>

namespace cql::detail {
namespace {

/// Whether the name stands for the same table in both, with the same replication.
bool is_same_table(const std::pair<std::string, std::string>& name, const snapshot& before,
                   const snapshot& after) {
    const auto earlier = before.keyspaces.find(name.first);
    const auto later = after.keyspaces.find(name.first);
    if (earlier == before.keyspaces.end() || later == after.keyspaces.end()) return false;
    if (earlier->second == later->second) return true;
    // A table that `schema_keyspaces` hides cannot be told from its successor.
    const table_metadata* const was = find_table(*earlier->second, name.second).get();
    const table_metadata* const is = find_table(*later->second, name.second).get();
    return was && is && was->id == is->id && earlier->second->replication == later->second->replication;
}

}  // namespace

void tablet_cache::learn(std::string_view keyspace, std::string_view table,
                         const protocol::tablet_route& told, const snapshot& cluster) {
    tablet added{told.after, told.last};
    for (const auto& [host_id, shard] : told.replicas) {
        if (const node* const member = find_node(cluster.ring->nodes(), host_id)) {
            added.replicas.push_back({static_cast<std::uint32_t>(member->index), shard});
        } else {
            added.has_unknown_replicas = true;
        }
    }
    const auto [entry, is_new] = tables_.try_emplace({std::string{keyspace}, std::string{table}});
    if (!is_new) bytes_ -= entry->second.bytes();
    entry->second.insert(std::move(added));
    bytes_ += entry->second.bytes();
    while (bytes_ > max_bytes_) evict_from(told.last);
}

/// Tokens are hashes, so this is as good as choosing at random, which no order of requests can defeat.
void tablet_cache::evict_from(std::uint64_t position) noexcept {
    const auto largest =
        std::ranges::max_element(tables_, {}, [](const auto& each) { return each.second.bytes(); });
    bytes_ -= largest->second.bytes();
    if (largest->second.empty()) {
        recent_ = nullptr;
        tables_.erase(largest);
        return;
    }
    largest->second.evict_from(position);
    bytes_ += largest->second.bytes();
}

void tablet_cache::follow(const snapshot& before, const snapshot& after) {
    if (empty()) return;
    recent_ = nullptr;
    std::erase_if(tables_, [&](const auto& each) { return !is_same_table(each.first, before, after); });

    std::vector<const node*> successors;
    for (const node& member : before.ring->nodes())
        successors.push_back(find_node(after.ring->nodes(), member.host_id));
    const auto renumber = [&](tablet& entry) {
        for (tablet::replica& each : entry.replicas) {
            if (!successors[each.node]) return false;
            each.node = static_cast<std::uint32_t>(successors[each.node]->index);
        }
        return !entry.has_unknown_replicas;
    };
    bytes_ = 0;
    for (auto& [name, tablets] : tables_) {
        if (before.ring != after.ring) tablets.keep_if(renumber);
        bytes_ += tablets.bytes();
    }
}

void tablet_cache::clear() noexcept {
    tables_.clear();
    recent_ = nullptr;
    bytes_ = 0;
}

}  // namespace cql::detail
