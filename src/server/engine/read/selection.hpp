#pragma once

#include <span>
#include <vector>

#include "server/engine/terms/typed_term.hpp"

namespace cql::server {

/// What stands between SELECT and FROM: it turns stored rows into the cells of a result.
class selection {
public:
    /// The one row that all the rows make, so far.
    struct totals {
        std::vector<value> cells;
        std::size_t size = 0;  ///< In bytes, without the counts.
        bool has_rows = false;
    };

    /// Enters the result's columns in the signature.
    selection(compilation& unit, std::span<const ast::selector> selectors);

    /// The columns that it reads.
    [[nodiscard]] std::span<const table_column> columns() const noexcept { return columns_; }
    [[nodiscard]] bool aggregates() const noexcept { return aggregates_; }

    /// Appends the result's row for the row of `in`.
    void write(detail::byte_buffer& out, const scope& in) const;

    /// These are for a selection that aggregates. What is no aggregate takes its value from the first row.
    [[nodiscard]] totals start_totals() const;
    void add_to(totals& sums, const scope& in) const;

private:
    enum class aggregate : std::uint8_t { none, count, min, max };

    struct output {
        typed_term term;  ///< Of an aggregate, its argument.
        aggregate by = aggregate::none;
    };

    void add(compilation& unit, const ast::selector& selector);
    void note_columns(const table& source, const ast::term& term);

    std::vector<output> outputs_;
    std::vector<table_column> columns_;
    bool aggregates_ = false;
};

}  // namespace cql::server
