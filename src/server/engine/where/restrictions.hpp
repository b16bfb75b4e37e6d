#pragma once

#include "server/engine/where/restriction.hpp"

namespace cql::server {

/// Where a read of many partitions starts or ends.
struct token_bound {
    blob token;  ///< As a CQL value.
    comparison is;
};

/// Throws `errc::invalid_query` if IN restrictions name more keys than one statement may.
void check_combinations(std::size_t count);
/// The same for the bytes that they make of its keys or its writes.
void check_expanded_size(std::size_t bytes);

/// A WHERE clause, as the partitions and rows that the primary key picks, and the filters for the rest.
class restrictions {
public:
    using role = table_column::role;

    restrictions(compilation& unit, std::span<const ast::relation> where);
    restrictions(const restrictions&) = delete;
    restrictions& operator=(const restrictions&) = delete;

    /// Throws `errc::invalid_query` for a read that needs ALLOW FILTERING without having it.
    /// Returns whether Cassandra would go through an index.
    [[nodiscard]] bool check_read(bool allow_filtering) const;

    /// Whether each column of the partition key, or of the clustering key, has `=` or IN.
    [[nodiscard]] bool names_partitions() const noexcept { return !partition_.empty(); }
    [[nodiscard]] bool names_rows() const noexcept {
        return named_columns_ == table_.clustering_key().size();
    }
    [[nodiscard]] bool has_filters() const noexcept { return !filters_.empty(); }
    [[nodiscard]] bool has_token() const noexcept { return !token_.empty(); }
    [[nodiscard]] bool restricts(role part) const noexcept;
    [[nodiscard]] bool restricts(const table_column& column) const noexcept;
    [[nodiscard]] bool has_in(role part) const noexcept;
    [[nodiscard]] bool has_one_value(const table_column& column) const noexcept;

    /// The keys that it names, each once and in the order of their values.
    [[nodiscard]] std::vector<key> partition_keys(const scope& in) const;
    /// The same for as many clustering columns as have `=` or IN.
    [[nodiscard]] std::vector<key> clustering_prefixes(const scope& in) const;
    /// In clustering order, and neither empty nor overlapping.
    [[nodiscard]] std::vector<slice> slices(const scope& in) const;
    [[nodiscard]] std::vector<token_bound> token_bounds(const scope& in) const;
    [[nodiscard]] std::vector<restriction::filter> filters(const scope& in) const;

private:
    using group = std::vector<const restriction*>;

    /// In the order of their columns.
    [[nodiscard]] group all_on(role part) const;
    [[nodiscard]] bool one_index_serves(const group& wanted) const;
    void set_key_markers(signature& of) const;

    const table& table_;
    std::vector<restriction> all_;  ///< Each is in one of the groups.
    group partition_;
    group token_;
    group prefix_;  ///< Of the clustering key.
    group range_;   ///< On the columns behind the prefix.
    group filters_;
    std::size_t named_columns_ = 0;  ///< By the prefix.
};

}  // namespace cql::server
