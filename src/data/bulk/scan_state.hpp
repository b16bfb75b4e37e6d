#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <cql/bulk/scan_checkpoint.hpp>
#include <cql/detail/bytes.hpp>
#include <cql/token.hpp>
#include <cql/uuid.hpp>

namespace cql::detail {

/// The places behind `after` and up to `up_to`, on a ring that runs from 0 to 2^64 - 1 whatever the
/// partitioner.
struct ring_span {
    [[nodiscard]] std::uint64_t width() const noexcept { return up_to - after; }
    /// The share `index` of `count` equal ones.
    [[nodiscard]] ring_span share(std::uint64_t index, std::uint64_t count) const noexcept;

    std::uint64_t after = 0;
    std::uint64_t up_to = UINT64_MAX;
};

/// The token at a place, in decimal. No key has that of place 0.
[[nodiscard]] std::string token_text_at(partitioner scheme, std::uint64_t place);
/// The last place whose token is not behind `position`.
[[nodiscard]] std::uint64_t place_of(partitioner scheme, const token& position) noexcept;

struct unread_span {
    ring_span span;
    blob paging_state;  ///< Empty for all of it.
};

/// What a checkpoint must agree with.
struct scan_identity {
    uuid table_id;
    std::uint32_t query_hash = 0;
    std::uint32_t part = 0;
    std::uint32_t parts = 1;
};

/// What a checkpoint says. docs/bulk.md has the format, which users store.
struct scan_state {
    /// Throws `errc::bad_checkpoint`.
    [[nodiscard]] static scan_state decode(const scan_checkpoint& checkpoint);
    [[nodiscard]] scan_checkpoint encode() const;

    [[nodiscard]] ring_span whole() const noexcept { return ring_span{}.share(scan.part, scan.parts); }
    [[nodiscard]] scan_progress progress() const noexcept;
    /// Throws `errc::bad_checkpoint` unless it is of that scan.
    void check_is_of(const scan_identity& wanted) const;

    scan_identity scan;
    std::uint64_t rows = 0;
    std::vector<unread_span> unread;  ///< In order, and apart.
};

}  // namespace cql::detail
