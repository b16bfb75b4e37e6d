#pragma once

#include <memory>
#include <span>
#include <vector>

#include <cql/token.hpp>

#include "server/storage/column.hpp"
#include "server/storage/values.hpp"

namespace cql::server {

/// The values of the partition key's columns, or of the clustering columns, in the key's order.
using key = std::vector<blob>;

/// A place between rows: just before, or just after, all those whose clustering key starts with `prefix`.
struct key_bound {
    key prefix;
    bool after = false;
};

/// The rows of a partition between two places. The default is all of them.
struct slice {
    key_bound start{{}, false};
    key_bound end{{}, true};
};

/// The order of keys, and of bounds among them. Copies are cheap, and share their columns.
class key_order {
public:
    using is_transparent = void;

    explicit key_order(std::span<const table_column> columns) { set_columns(columns); }
    /// For this order and all its copies. The keys that exist must keep their order.
    void set_columns(std::span<const table_column> columns) { columns_->assign_range(columns); }

    bool operator()(const key& a, const key& b) const { return std::is_lt(compare_common(a, b)); }
    bool operator()(const key& row, const key_bound& bound) const;
    bool operator()(const key_bound& a, const key_bound& b) const;

private:
    [[nodiscard]] std::weak_ordering compare_common(const key& a, const key& b) const;

    std::shared_ptr<std::vector<table_column>> columns_ = std::make_shared<std::vector<table_column>>();
};

/// Where a partition is, in the order of a full scan.
struct partition_position {
    cql::token token;
    blob routing_key;

    /// Throws `errc::invalid_query` for a key that is empty or too long.
    [[nodiscard]] static partition_position of(partitioner scheme, const key& partition_key);

    friend bool operator==(const partition_position&, const partition_position&) = default;
    friend bool operator<(const partition_position& a, const partition_position& b) noexcept {
        if (a.token != b.token) return a.token < b.token;
        return detail::as_text(a.routing_key) < detail::as_text(b.routing_key);
    }
};

/// The bytes that are hashed.
[[nodiscard]] blob routing_key_of(const key& partition_key);

/// The type that CQL gives tokens, and a token as a value of it.
[[nodiscard]] type token_type(partitioner scheme);
[[nodiscard]] blob encode_token(partitioner scheme, const token& position);

/// The bytes of all its parts.
[[nodiscard]] std::size_t size_of_key(const key& parts) noexcept;

/// Throws `errc::invalid_query` if `size` bytes are more than a key may have.
void check_key_size(std::size_t size);

}  // namespace cql::server
