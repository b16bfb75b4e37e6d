#pragma once

#include <span>
#include <vector>

#include "server/engine/compiler.hpp"

namespace cql::server {

/// A row that a read has come to.
struct found_row {
    const key& partition_key;
    const key& clustering_key;
    const row& cells;
};

/// What stands between SELECT and FROM: it turns stored rows into the cells of a result.
class selection {
public:
    /// Enters the result's columns in the signature.
    selection(compilation& unit, const table& source, std::span<const ast::selector> selectors);

    /// Whether all the rows make one.
    [[nodiscard]] bool aggregates() const noexcept;

    /// Appends one row of the result. An aggregate is given the first row, if there was one, and the count.
    void write(detail::byte_buffer& out, const found_row* source, std::size_t count = 1) const;

private:
    struct output {
        ast::selector::kind is;
        std::vector<column_definition> arguments;
    };

    void add(compilation& unit, const table& source, const ast::selector& selector);
    [[nodiscard]] value token_of(const output& call, const found_row& source) const;

    partitioner scheme_;
    std::vector<output> outputs_;
};

}  // namespace cql::server
