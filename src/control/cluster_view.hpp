#pragma once

#include <memory>
#include <vector>

#include "control/node_tables.hpp"
#include "control/schema_scope.hpp"
#include "topology/snapshot.hpp"

namespace cql::detail {

/// The rows of one reading of the system tables, and what they cover.
struct table_reading {
    std::vector<table_rows> tables;
    bool has_nodes = false;  ///< If so, the answers to `membership_queries` come first.
    std::vector<schema_scope> scopes;
    destination dialled;
    std::vector<destination> contact_points;
};

/// What the system tables have said so far. Cheap to copy; both parts are null until the first reading.
struct cluster_view {
    /// Whether `updated` would hold up a loop that has requests to serve.
    [[nodiscard]] bool is_slow_to_update(const table_reading& reading) const noexcept;
    /// Any thread may call it.
    [[nodiscard]] expected<cluster_view> updated(const table_reading& reading,
                                                 const address_translator& translate) const;

    std::shared_ptr<const snapshot> cluster;
    std::shared_ptr<const membership> nodes;
};

}  // namespace cql::detail
