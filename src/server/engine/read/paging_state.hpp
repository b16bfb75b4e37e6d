#pragma once

#include <cstdint>

#include "server/storage/schema.hpp"

namespace cql::server {

/// Where a page ended. It holds keys and nothing of a node, so any node can go on from it.
struct paging_state {
    key partition_key;
    std::optional<key> clustering_key;  ///< Empty if the page ended with all of the partition.
    std::uint64_t rows_so_far = 0;      ///< In all pages, for LIMIT.
    std::uint64_t rows_of_partition = 0;

    [[nodiscard]] blob encode() const;
    /// Throws `errc::protocol_error` unless `bytes` came from a table with the primary key of `source`.
    [[nodiscard]] static paging_state decode(bytes_view bytes, const table& source);
};

}  // namespace cql::server
