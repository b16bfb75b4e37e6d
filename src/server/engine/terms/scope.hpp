#pragma once

#include "server/engine/plan.hpp"

namespace cql::server {

/// A row that a read has come to, as it is at one time.
struct found_row {
    const server::partition& partition;
    const key* clustering_key;  ///< These two are null if it stands for the static columns alone.
    const row* cells;
    std::int64_t now;

    /// Where a column outside the key is kept; may be null.
    [[nodiscard]] const row* row_of(const table_column& column) const noexcept {
        return column.is_static() ? &partition.statics : cells;
    }

    [[nodiscard]] value read(const table_column& column) const {
        using role = table_column::role;
        if (column.kind == role::partition_key) return partition.key[column.position];
        if (column.kind == role::clustering_key)
            return clustering_key ? value{(*clustering_key)[column.position]} : std::nullopt;
        const row* const holder = row_of(column);
        return holder ? holder->read(column, now) : std::nullopt;
    }
};

/// What the value of a term can depend on.
struct scope {
    database& db;
    const execution& call;
    bound_values values;  ///< In a BATCH message, each statement has its own.
    const found_row* row = nullptr;
};

}  // namespace cql::server
