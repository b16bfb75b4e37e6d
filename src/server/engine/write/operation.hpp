#pragma once

#include "server/engine/terms/operand.hpp"

namespace cql::server {

/// One thing that a write does to a column, checked against it.
class operation {
public:
    operation(compilation& unit, const ast::operation& written);

    [[nodiscard]] const table_column& column() const noexcept { return column_; }
    /// Whether `add_writes` needs the row as it is now.
    [[nodiscard]] bool reads() const noexcept;

    /// `current` may be null. What is added points into this operation.
    void add_writes(std::vector<cell_write>& out, const scope& in, const row* current, lifetime life) const;

private:
    using kind = ast::operation::kind;

    /// Each gives the type that the value must have.
    [[nodiscard]] type check_whole() const;
    [[nodiscard]] type compile_element(compilation& unit, const ast::term& element);

    void write_part(std::vector<cell_write>& out, const scope& in, const row* current, lifetime life) const;
    void subtract(std::vector<cell_write>& out, const scope& in, const row* current, const value& content,
                  lifetime life) const;
    void increment(std::vector<cell_write>& out, const value& content, lifetime life) const;
    [[nodiscard]] row list_after(std::span<const cell_write> earlier, const scope& in,
                                 const row* current) const;
    [[nodiscard]] blob place_in_list(const scope& in, const row& current) const;

    table_column column_;
    kind is_;
    std::optional<operand> element_;
    std::optional<std::uint64_t> field_;
    type value_type_;
    std::optional<operand> value_;  ///< Empty for `erase`.
};

}  // namespace cql::server
