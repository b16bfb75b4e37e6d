#pragma once

#include "server/engine/where/restrictions.hpp"
#include "server/engine/write/condition.hpp"
#include "server/engine/write/operation.hpp"

namespace cql::server {

/// A mutation, and the table that it is for.
struct pending_write {
    table* target;
    mutation change;
};

/// All that a request is to change.
struct pending_writes {
    std::vector<pending_write> mutations;
    std::size_t size = 0;  ///< About as Cassandra counts it: the values, and the times that go with them.
};

/// An INSERT, UPDATE or DELETE, alone or in a batch.
class write_statement final : public plan {
public:
    write_statement(compilation& unit, const ast::write& written);

    answer run(database& db, const execution& call) const override;

    [[nodiscard]] table& target() const noexcept { return *table_; }
    [[nodiscard]] bool has_timestamp() const noexcept { return timestamp_.has_value(); }
    /// What it would do, with `timestamp` unless it has its own. Nothing is changed yet.
    void add_writes(pending_writes& out, const scope& in, std::int64_t timestamp) const;

    // The rest is for conditional writes, each of which is to one row.
    [[nodiscard]] bool is_conditional() const noexcept { return must_exist_ || !conditions_.empty(); }
    [[nodiscard]] std::optional<bool> must_exist() const noexcept { return must_exist_; }
    /// Those on regular columns come first.
    [[nodiscard]] std::span<const condition> conditions() const noexcept { return conditions_; }
    [[nodiscard]] bool changes_statics() const noexcept { return changes_statics_; }
    [[nodiscard]] bool changes_rows() const noexcept { return !statics_only_; }
    [[nodiscard]] const restrictions& where() const noexcept { return where_; }

private:
    using kind = ast::write::kind;

    void check_where() const;
    void check_conditional() const;
    [[nodiscard]] lifetime evaluate_lifetime(const scope& in, std::int64_t timestamp) const;
    [[nodiscard]] row_update update_of(std::optional<key> clustering_key, const mutation& in_partition,
                                       const scope& in, lifetime life) const;

    std::shared_ptr<table> table_;
    kind is_;
    restrictions where_;
    std::optional<operand> timestamp_;
    std::optional<operand> ttl_;
    std::int32_t default_ttl_;
    std::optional<bool> must_exist_;
    std::vector<operation> operations_;
    std::vector<condition> conditions_;
    bool changes_statics_ = false;
    bool changes_regulars_ = false;
    bool statics_only_ = false;  ///< It is about no row.
};

/// A write with what was bound to it.
struct bound_write {
    const write_statement* statement;
    bound_values values;
};

}  // namespace cql::server
