#pragma once

#include <map>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "server/storage/keys.hpp"
#include "server/storage/row.hpp"

namespace cql::server {

/// What a write does to one row.
struct row_update {
    std::optional<key> clustering_key;  ///< Empty for the partition's static columns.
    lifetime marker;                    ///< Of an INSERT.
    std::int64_t deleted_at = never;
    std::vector<cell_write> cells;
};

/// Also for a whole partition, whose static columns only that deletes.
struct range_tombstone {
    slice rows;
    std::int64_t deleted_at;
    bool is_whole_partition = false;
};

/// What a statement does to one partition. It has been checked, so applying it cannot fail.
struct mutation {
    partition_position where;
    key partition_key;
    std::vector<range_tombstone> tombstones;
    std::vector<row_update> rows;
};

/// What a tombstone covers is forgotten at once, and is not let in later. So a read sees no tombstones.
struct partition {
    server::key key;
    std::map<server::key, row, key_order> rows;
    row statics;
    /// The latest range tombstone's timestamp, from each bound up to the next.
    std::map<key_bound, std::int64_t, key_order> deleted_from;

    /// The static columns for an empty `clustering_key`. Null if nothing was written there.
    [[nodiscard]] const row* find(const std::optional<server::key>& clustering_key) const;
};

/// The rows of one table: partitions in token order, and rows in clustering order.
class store {
public:
    using partition_map = std::map<partition_position, partition>;

    explicit store(key_order clustering) : clustering_{std::move(clustering)} {}
    store(const store&) = delete;
    store& operator=(const store&) = delete;

    [[nodiscard]] key_order& clustering() noexcept { return clustering_; }
    [[nodiscard]] const key_order& clustering() const noexcept { return clustering_; }
    [[nodiscard]] const partition_map& partitions() const noexcept { return partitions_; }
    /// In constant time; null if there is none.
    [[nodiscard]] const partition* find(const partition_position& where) const noexcept;

    void apply(mutation change);

    /// These forget, and leave no tombstone: the rows whose clustering key starts with `prefix`, a column,
    /// all.
    void purge(const partition_position& where, const key& prefix);
    void drop(const table_column& column) noexcept;
    void clear() noexcept;

private:
    using entry = partition_map::value_type;

    /// Hashes and compares entries by their position.
    struct by_position {
        using is_transparent = void;

        static const partition_position* of(const partition_position& where) noexcept { return &where; }
        static const partition_position* of(const entry* stored) noexcept { return &stored->first; }
        std::size_t operator()(const auto& one) const noexcept { return of(one)->token.prefix(); }
        bool operator()(const auto& a, const auto& b) const noexcept { return *of(a) == *of(b); }
    };

    void apply(partition& target, const range_tombstone& deletion) const;
    static void apply(partition& target, row_update& update);

    key_order clustering_;
    partition_map partitions_;
    boost::unordered_flat_set<entry*, by_position, by_position> index_;
};

}  // namespace cql::server
