#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <cql/token.hpp>

#include "server/storage/values.hpp"

namespace cql::server {

/// The values of the partition key's columns, or of the clustering columns, in the key's order.
using key = std::vector<blob>;

/// A place between rows: just before, or just after, all those whose clustering key starts with `prefix`.
struct key_bound {
    key prefix;
    bool after = false;
};

/// The order of keys, and of bounds among them. Cheap to copy.
class key_order {
public:
    using is_transparent = void;

    struct part {
        cql::type type;
        bool descending = false;
    };

    explicit key_order(std::vector<part> parts)
        : parts_{std::make_shared<const std::vector<part>>(std::move(parts))} {}

    bool operator()(const key& a, const key& b) const { return std::is_lt(compare_common(a, b)); }
    bool operator()(const key& row, const key_bound& bound) const;

private:
    [[nodiscard]] std::weak_ordering compare_common(const key& a, const key& b) const;

    std::shared_ptr<const std::vector<part>> parts_;
};

/// What was last written to one column of a row.
struct stored_cell {
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::min();

    server::value value;  ///< Null when deleted.
    std::int64_t written_at = never;
};

/// The columns of a row that are not in its key, by their slot.
class row {
public:
    [[nodiscard]] const stored_cell& cell(std::size_t slot) const noexcept;
    /// The later timestamp wins. In a tie a deletion does, and then the greater bytes.
    void write(std::size_t slot, stored_cell update);

private:
    std::vector<stored_cell> cells_;
};

/// Where a partition is, in the order of a full scan.
struct partition_position {
    cql::token token;
    blob routing_key;

    /// Throws `errc::invalid_query` for a key that is empty or too long.
    [[nodiscard]] static partition_position of(partitioner scheme, const key& partition_key);

    friend bool operator<(const partition_position& a, const partition_position& b) noexcept {
        if (a.token != b.token) return a.token < b.token;
        return detail::as_text(a.routing_key) < detail::as_text(b.routing_key);
    }
};

struct partition {
    server::key key;
    std::map<server::key, row, key_order> rows;
};

/// The rows of one table: partitions in token order, and rows in clustering order.
class store {
public:
    using partition_map = std::map<partition_position, partition>;

    explicit store(key_order clustering) : clustering_{std::move(clustering)} {}

    [[nodiscard]] const key_order& clustering() const noexcept { return clustering_; }
    [[nodiscard]] const partition_map& partitions() const noexcept { return partitions_; }

    /// The row with these keys, which is added if it is new.
    row& insert(partition_position where, const key& partition_key, key clustering_key);
    /// Forgets the rows whose clustering key starts with `prefix`, and leaves no tombstone.
    void purge(const partition_position& where, const key& prefix);

private:
    key_order clustering_;
    partition_map partitions_;
};

/// Throws `errc::invalid_query` if `size` bytes are more than a key may have.
void check_key_size(std::size_t size);

}  // namespace cql::server
