#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/engine/operand.hpp"

namespace cql::server {

/// The rows of a partition between two places.
struct slice {
    key_bound start;
    key_bound end;
};

/// A WHERE clause, as the partitions and the rows in them that it picks.
class restrictions {
public:
    /// Throws `errc::invalid_query` for a clause that the primary key cannot answer.
    restrictions(compilation& unit, const table& target, std::span<const ast::relation> where,
                 bool allow_filtering);

    /// False if it reads every partition.
    [[nodiscard]] bool names_partitions() const noexcept {
        return partition_key_.front().choices.has_value();
    }
    /// The keys that it names, each once and in the order of their values.
    [[nodiscard]] std::vector<key> partition_keys(bound_values values) const;
    /// In clustering order, and not overlapping. The start of one may lie behind its end.
    [[nodiscard]] std::vector<slice> slices(bound_values values) const;

private:
    struct limit {
        operand at;
        bool inclusive;
    };

    /// All that is said about one column.
    struct condition {
        column_definition column;
        std::optional<std::vector<operand>> choices;  ///< From = or IN.
        bool choices_are_list = false;                ///< `IN ?`: the one operand is a list of them.
        std::optional<limit> lower;
        std::optional<limit> upper;

        [[nodiscard]] bool is_range() const noexcept { return lower || upper; }
        [[nodiscard]] bool is_restricted() const noexcept { return choices || is_range(); }
        void add(compilation& unit, const ast::relation& relation);
        /// The distinct values of `choices`, in the column's order.
        [[nodiscard]] std::vector<blob> evaluate_choices(bound_values values) const;
    };

    /// Every combination of the choices of the leading columns that have any, in order.
    static std::vector<key> combinations(std::span<const condition> columns, bound_values values);
    [[nodiscard]] bool needs_filtering(bool allow_filtering) const;

    std::vector<condition> partition_key_;
    std::vector<condition> clustering_key_;
};

}  // namespace cql::server
