#pragma once

#include <cql/bulk/scanner.hpp>

#include "data/bulk/scan_state.hpp"

namespace cql::detail {

/// The table that a scan reads, as it was when the scan was opened.
struct scan_target {
    /// Throws if the session does not know the table, or cannot tell its tokens.
    scan_target(const metadata& cluster, std::string keyspace_name, std::string_view table_name);

    /// Throws if the table lacks one of the columns.
    [[nodiscard]] std::string select_text(const scan_options& options,
                                          std::span<const std::string_view> fields) const;

    std::string keyspace;
    std::shared_ptr<const table_metadata> table;
    cql::partitioner partitioner;
};

/// The statement of a scan, for any part of the ring.
class scan_query {
public:
    /// Throws if the filter's values do not suit it.
    scan_query(scan_target target, const prepared& select, const scan_options& options);

    [[nodiscard]] const scan_identity& identity() const noexcept { return identity_; }

    [[nodiscard]] statement page_of(const ring_span& span, bytes_view paging_state) const;
    /// The first place behind `place` at which the replicas may change.
    [[nodiscard]] std::uint64_t next_border(const metadata& cluster, std::uint64_t place) const;
    /// An error if the table has been dropped since, even if another has its name now.
    [[nodiscard]] std::optional<error> find_table_gone(const metadata& cluster) const;
    [[nodiscard]] std::optional<error> find_table_gone(const std::optional<uuid>& id_now) const;
    [[nodiscard]] statement table_id_query() const;

private:
    [[nodiscard]] std::uint32_t hash_query() const;

    scan_target target_;
    prepared select_;
    scan_filter filter_;
    scan_identity identity_;
};

}  // namespace cql::detail
