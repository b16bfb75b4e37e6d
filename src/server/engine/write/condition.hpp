#pragma once

#include "server/engine/where/predicate.hpp"

namespace cql::server {

/// One part of an IF clause, checked against its column.
class condition {
public:
    condition(compilation& unit, const ast::condition& written);

    [[nodiscard]] const table_column& column() const noexcept { return column_; }
    /// `current` holds the column, and may be null.
    [[nodiscard]] bool holds(const scope& in, const row* current) const;

private:
    [[nodiscard]] choices compile(compilation& unit, const ast::condition& written);
    [[nodiscard]] value read(const scope& in, const row* current) const;
    [[nodiscard]] bool accepts(const value& actual, value wanted) const;

    table_column column_;
    comparison is_;
    type subject_;
    std::optional<operand> element_;
    std::optional<std::size_t> field_;
    choices values_;  ///< Compiling it sets the members above.
};

}  // namespace cql::server
