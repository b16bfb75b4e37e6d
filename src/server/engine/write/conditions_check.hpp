#pragma once

#include <map>
#include <set>

#include "server/engine/write/write_statement.hpp"

namespace cql::server {

/// The read that comes before conditional writes, and the result that tells the client of it.
class conditions_check {
public:
    /// Throws unless the writes are to one partition, their conditions can hold together, and enough
    /// replicas are up for the serial consistency level. Its arguments must outlive it.
    conditions_check(database& db, std::span<const bound_write> writes, const execution& call);

    [[nodiscard]] bool holds() const;

    /// `[applied]`, and what the conditions met. It must be made before the writes are applied.
    [[nodiscard]] page report(bool applied, bool in_batch) const;

private:
    /// What is asked of one row: that it exists, that it does not, or else something of its columns.
    using demand = std::optional<bool>;

    void add_demands(const bound_write& write);
    void add_demand(const std::optional<key>& clustering_key, demand asked);
    [[nodiscard]] std::optional<key> row_of(const bound_write& write) const;
    /// As in Cassandra, beside the conditions' columns, the regular ones are read if any write changes a row,
    /// and the static ones if a conditional write changes them.
    [[nodiscard]] bool is_read(const table_column& column) const;
    [[nodiscard]] const row* find(const std::optional<key>& clustering_key) const;
    [[nodiscard]] bool exists(const row* cells, bool is_static) const;
    [[nodiscard]] std::vector<const table_column*> shown_columns(bool in_batch) const;
    [[nodiscard]] page verdict(bool applied) const;
    /// A row that is empty shows as nulls.
    [[nodiscard]] page show(bool applied, std::span<const table_column* const> shown,
                            std::span<const std::optional<found_row>> found) const;
    /// Cassandra's report of a failure: each row that exists.
    [[nodiscard]] page refusal(bool in_batch) const;
    /// ScyllaDB's of either outcome: a row for each statement, with the columns in the table's order.
    [[nodiscard]] page row_for_each_write(bool applied, bool in_batch) const;

    database& db_;
    std::span<const bound_write> writes_;
    const execution& call_;
    const table& table_;
    const partition* stored_ = nullptr;
    std::map<key, demand, key_order> rows_;
    std::optional<demand> statics_;
    std::set<std::string_view> tested_;  ///< The columns that have conditions.
    bool reads_regulars_ = false;
    bool reads_statics_ = false;
};

}  // namespace cql::server
