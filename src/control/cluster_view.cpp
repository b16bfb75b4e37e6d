#include "control/cluster_view.hpp"

#include "control/schema_tables.hpp"

namespace cql::detail {

bool cluster_view::is_slow_to_update(const table_reading& reading) const noexcept {
    // Each of these is about a millisecond's work.
    constexpr std::size_t many_rows = 256;
    constexpr std::size_t many_tokens = 4096;
    std::size_t rows = 0;
    for (const table_rows& table : reading.tables) rows += table.size();
    return cluster && (rows > many_rows || cluster->ring->size() > many_tokens);
}

expected<cluster_view> cluster_view::updated(const table_reading& reading,
                                             const address_translator& translate) const try {
    const auto next = cluster ? std::make_shared<snapshot>(*cluster) : std::make_shared<snapshot>();
    std::shared_ptr<const membership> found = nodes;
    std::span<const table_rows> tables = reading.tables;
    if (reading.has_nodes) {
        found = std::make_shared<const membership>(
            read_membership(tables, reading.dialled, reading.contact_points, translate));
        tables = tables.subspan(membership_queries(true).size());
        next->cluster_name = found->cluster_name;
        next->partitioner = found->partitioner;
        if (!nodes || found->members != nodes->members)
            next->ring = std::make_shared<const ring>(found->members);
    }
    for (const schema_scope& scope : reading.scopes)
        apply_schema(scope, scope.take_rows(tables), next->keyspaces);
    next->place_replicas(cluster.get());
    return cluster_view{next, found};
} catch (...) {
    return error::from_current_exception();
}

}  // namespace cql::detail
