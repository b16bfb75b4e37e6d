#include <algorithm>

#include <cql/metadata.hpp>

#include "topology/snapshot.hpp"

namespace cql {

void detail::snapshot::place_replicas(const snapshot* earlier) {
    placements.clear();
    for (const auto& [name, keyspace] : keyspaces) {
        if (keyspace->uses_tablets) continue;
        auto& replicas = placements[keyspace->replication];
        if (replicas) continue;
        const bool reusable =
            earlier && earlier->ring == ring && earlier->placements.contains(keyspace->replication);
        replicas = reusable ? earlier->placements.at(keyspace->replication)
                            : std::make_shared<const placement>(ring, keyspace->replication);
    }
}

const detail::placement* detail::snapshot::placement_of(std::string_view keyspace) const {
    const auto found = keyspaces.find(keyspace);
    if (found == keyspaces.end() || found->second->uses_tablets) return nullptr;
    return placements.at(found->second->replication).get();
}

const node* detail::find_node(std::span<const node> nodes, const uuid& host_id) noexcept {
    const auto found = std::ranges::lower_bound(nodes, host_id, {}, &node::host_id);
    return found == nodes.end() || found->host_id != host_id ? nullptr : &*found;
}

std::shared_ptr<const table_metadata> detail::find_table(const keyspace_metadata& parent,
                                                         std::string_view name) {
    for (const auto* const group : {&parent.tables, &parent.views}) {
        if (const auto found = group->find(name); found != group->end()) return found->second;
    }
    return nullptr;
}

std::string metadata::cluster_name() const { return snapshot_->cluster_name; }
partitioner metadata::partitioner() const noexcept { return snapshot_->partitioner; }
const std::vector<node>& metadata::nodes() const& noexcept { return snapshot_->ring->nodes(); }
std::vector<node> metadata::nodes() const&& { return nodes(); }
std::span<const token> metadata::ring_tokens() const& noexcept { return snapshot_->ring->ends(); }

std::vector<node> metadata::replicas(std::string_view keyspace, const token& position) const {
    std::vector<node> found;
    if (const detail::placement* const placed = snapshot_->placement_of(keyspace)) {
        for (const node* const replica : placed->replicas(position)) found.push_back(*replica);
    }
    return found;
}

std::vector<std::string> metadata::keyspace_names() const {
    std::vector<std::string> names;
    names.reserve(snapshot_->keyspaces.size());
    for (const auto& [name, keyspace] : snapshot_->keyspaces) names.push_back(name);
    return names;
}

std::shared_ptr<const keyspace_metadata> metadata::keyspace(std::string_view name) const {
    const auto found = snapshot_->keyspaces.find(name);
    return found == snapshot_->keyspaces.end() ? nullptr : found->second;
}

std::shared_ptr<const table_metadata> metadata::table(std::string_view keyspace,
                                                      std::string_view name) const {
    const auto parent = this->keyspace(keyspace);
    return parent ? detail::find_table(*parent, name) : nullptr;
}

std::span<const column_metadata> table_metadata::partition_key() const noexcept {
    return std::ranges::equal_range(columns, column_metadata::role::partition_key, {},
                                    &column_metadata::kind);
}

std::span<const column_metadata> table_metadata::clustering_key() const noexcept {
    return std::ranges::equal_range(columns, column_metadata::role::clustering_key, {},
                                    &column_metadata::kind);
}

const column_metadata* table_metadata::column(std::string_view column_name) const noexcept {
    const auto found = std::ranges::find(columns, column_name, &column_metadata::name);
    return found == columns.end() ? nullptr : &*found;
}

}  // namespace cql
