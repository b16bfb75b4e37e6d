#pragma once

#include <algorithm>

#include "server/engine/where/predicate.hpp"

namespace cql::server {

/// One relation of a WHERE clause, checked against its columns.
class restriction {
public:
    /// Whether a row passes.
    using filter = std::function<bool(const found_row&)>;

    restriction(compilation& unit, const ast::relation& relation);

    /// Several if they stand in a tuple, and none for `token()`.
    [[nodiscard]] std::span<const table_column> columns() const noexcept { return columns_; }
    [[nodiscard]] bool is_on(table_column::role part) const noexcept {
        return !columns_.empty() && columns_.front().kind == part;
    }
    [[nodiscard]] bool is_on(const table_column& column) const noexcept {
        return std::ranges::contains(columns_, column.name, &table_column::name);
    }
    /// An IN of one value counts as `equal`, and `map[key] = value` as `contains`.
    [[nodiscard]] comparison is() const noexcept { return is_; }
    [[nodiscard]] bool names_values() const noexcept {
        return is_ == comparison::equal || is_ == comparison::in;
    }
    /// Its index, if all that it compares with is one marker.
    [[nodiscard]] std::optional<std::size_t> marker() const noexcept;

    /// Throws `errc::invalid_query` unless the two can stand in one clause.
    void check_beside(const restriction& other) const;
    [[nodiscard]] bool is_served_by(const table_index& index) const;

    /// What it compares with, each as one value for each column. Null is an error.
    [[nodiscard]] std::vector<key> evaluate(const scope& in) const;
    [[nodiscard]] filter as_filter(const scope& in) const;

private:
    [[nodiscard]] choices compile(compilation& unit, const ast::relation& relation);
    [[nodiscard]] choices compile_tuple(compilation& unit, const ast::relation& relation);

    std::vector<table_column> columns_;
    std::optional<type> tuple_;
    std::optional<operand> map_key_;
    choices values_;  ///< Compiling it sets the members above.
    comparison is_;
};

}  // namespace cql::server
