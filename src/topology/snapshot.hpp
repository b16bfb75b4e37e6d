#pragma once

#include <map>
#include <memory>
#include <string>

#include <cql/metadata.hpp>

#include "topology/placement.hpp"

namespace cql::detail {

using keyspace_map = std::map<std::string, std::shared_ptr<const keyspace_metadata>, std::less<>>;

/// What `cql::metadata` holds. Immutable once shared; a later one shares the parts that did not change.
struct snapshot {
    std::string cluster_name;
    cql::partitioner partitioner = cql::partitioner::unknown;
    std::shared_ptr<const detail::ring> ring;
    keyspace_map keyspaces;
    /// One for each distinct replication setting, which many keyspaces may share.
    std::map<std::map<std::string, std::string>, std::shared_ptr<const placement>> placements;

    /// Makes `placements` agree with `ring` and `keyspaces`, reusing those of `earlier` that still do.
    void place_replicas(const snapshot* earlier);
    /// Null for an unknown keyspace, and for one with tablets.
    [[nodiscard]] const placement* placement_of(std::string_view keyspace) const;
};

/// `nodes` are ordered by host id, as a snapshot's are. Null if there is none.
[[nodiscard]] const node* find_node(std::span<const node> nodes, const uuid& host_id) noexcept;
/// A table or a view; null if there is none.
[[nodiscard]] std::shared_ptr<const table_metadata> find_table(const keyspace_metadata& parent,
                                                               std::string_view name);

}  // namespace cql::detail
