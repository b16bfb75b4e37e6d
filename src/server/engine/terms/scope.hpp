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
    [[nodiscard]] const row* row_of(const column_definition& column) const noexcept {
        return column.is_static() ? &partition.statics : cells;
    }

    [[nodiscard]] value read(const column_definition& column) const {
        using enum column_definition::role;
        if (column.is == partition_key) return partition.key[column.position];
        if (column.is == clustering)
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
