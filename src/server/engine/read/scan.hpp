#pragma once

#include "server/engine/read/paging_state.hpp"
#include "server/engine/where/restrictions.hpp"

namespace cql::server {

/// One pass over the live rows that a request picks, from the start or from where a page ended.
class scan {
public:
    /// Takes a row and how many its partition has given with it, and says whether it wants another.
    using visitor = std::function<bool(const found_row&, std::uint64_t of_partition)>;

    struct manner {
        bool reversed = false;  ///< Within each partition.
        std::uint64_t per_partition = std::numeric_limits<std::uint64_t>::max();
        std::optional<paging_state> resume;
    };

    /// Its arguments must outlive it.
    scan(const scope& in, const table& source, const restrictions& where, manner how);

    /// Throws `errc::unavailable` if too few replicas are up.
    void run(const visitor& visit) const;

private:
    void read_named_partitions(const visitor& visit) const;
    void read_all_partitions(const visitor& visit) const;
    [[nodiscard]] bool read_partition(const partition& from, const visitor& visit) const;
    [[nodiscard]] bool is_in_token_range(const token& position) const;
    [[nodiscard]] bool passes(const found_row& row) const;

    const scope& in_;
    const keyspace& space_;
    const table& source_;
    const restrictions& where_;
    manner how_;
    std::int64_t now_;
    std::vector<slice> slices_;
    std::vector<restriction::filter> filters_;
    /// Each with the comparison that a partition's token must pass.
    std::vector<std::pair<token, comparison>> token_bounds_;
};

}  // namespace cql::server
