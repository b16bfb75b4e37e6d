#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "control/table_reader.hpp"
#include "topology/ring.hpp"

namespace cql::detail {

/// What one node's `system.local` and peers table say of the cluster.
struct membership {
    std::string cluster_name;
    cql::partitioner partitioner = cql::partitioner::unknown;
    std::optional<uuid> schema_version;  ///< That node's own.
    std::vector<ring_member> members;    ///< Ordered by host id.
    std::vector<std::string> skipped;    ///< Each peers row that was left out, and why.
};

/// The queries whose rows `read_membership` takes, in order.
[[nodiscard]] std::vector<system_query> membership_queries(bool has_peers_v2);

/// `dialled` is where the node was reached. Without a translator, that is better known than what it says of
/// itself. Throws if its own row is of no use.
[[nodiscard]] membership read_membership(std::span<const table_rows> tables, const destination& dialled,
                                         std::span<const destination> contact_points,
                                         const address_translator& translate);

/// The queries whose rows `schema_versions_agree` takes, in order.
[[nodiscard]] std::vector<system_query> schema_version_queries();

/// Whether every peer that `is_live` has the schema version of the node that was asked.
[[nodiscard]] bool schema_versions_agree(std::span<const table_rows> tables,
                                         const std::function<bool(const uuid& host_id)>& is_live);

}  // namespace cql::detail
