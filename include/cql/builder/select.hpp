#pragma once

#include <cql/builder/query.hpp>

namespace cql {

class select_query final : public built_query {
public:
    explicit select_query(const qualified_name& table);

    /// Adds to what is selected. With nothing, that is every column.
    select_query& columns(const std::vector<operand>& selectors) &;
    select_query columns(const std::vector<operand>& selectors) && { return std::move(columns(selectors)); }

    select_query& distinct() &;
    select_query distinct() && { return std::move(distinct()); }

    /// All of them must hold.
    select_query& where(const relation& test) &;
    select_query where(const relation& test) && { return std::move(where(test)); }

    select_query& group_by(const operand& column) &;
    select_query group_by(const operand& column) && { return std::move(group_by(column)); }

    select_query& order_by(const operand& column, sort_order order = sort_order::ascending) &;
    select_query order_by(const operand& column, sort_order order = sort_order::ascending) && {
        return std::move(order_by(column, order));
    }

    /// Vector search, nearest first. It needs a `limit`, and an index on the column.
    select_query& order_by_ann(const operand& column, const term& near) &;
    select_query order_by_ann(const operand& column, const term& near) && {
        return std::move(order_by_ann(column, near));
    }

    select_query& per_partition_limit(const term& rows) &;
    select_query per_partition_limit(const term& rows) && { return std::move(per_partition_limit(rows)); }

    select_query& limit(const term& rows) &;
    select_query limit(const term& rows) && { return std::move(limit(rows)); }

    select_query& allow_filtering() &;
    select_query allow_filtering() && { return std::move(allow_filtering()); }

private:
    [[nodiscard]] detail::fragment assemble() const override;
    [[nodiscard]] bool is_write() const noexcept override { return false; }

    std::string table_;
    detail::fragment selectors_, where_, groups_, order_, per_partition_limit_, limit_;
    bool distinct_ = false;
    bool allow_filtering_ = false;
};

[[nodiscard]] inline select_query select_from(const qualified_name& table) { return select_query{table}; }

}  // namespace cql
