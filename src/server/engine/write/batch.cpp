#include <algorithm>

#include "server/engine/engine.hpp"
#include "server/engine/write/commit.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

void check_batch(batch_type type, std::span<const bound_write> writes, bool has_timestamp) {
    const auto counts = [](const bound_write& each) { return each.statement->target().has_counters(); };
    const auto counters = static_cast<std::size_t>(std::ranges::count_if(writes, counts));
    if (type == batch_type::counter && counters != writes.size()) {
        reject_invalid("Cannot include non-counter statement in a counter batch");
    }
    if (type == batch_type::logged && counters != 0)
        reject_invalid("Cannot include a counter statement in a logged batch");
    if (counters != 0 && counters != writes.size()) {
        reject_invalid("Counter and non-counter mutations cannot exist in the same batch");
    }
    if (!has_timestamp) return;
    if (type == batch_type::counter || counters != 0)
        reject_invalid("Cannot provide custom timestamp for counter BATCH");
    for (const auto& [statement, values] : writes) {
        if (statement->is_conditional())
            reject_invalid("Cannot provide custom timestamp for conditional BATCH");
        if (statement->has_timestamp())
            reject_invalid("Timestamp must be set either on BATCH or individual statements");
    }
}

/// BEGIN BATCH ... APPLY BATCH, whose statements share one list of values.
class batch_plan final : public plan {
public:
    batch_plan(compilation& unit, const ast::batch& statement) : type_{statement.type} {
        if (statement.options.ttl) reject_invalid("Global TTL on the BATCH statement is not supported.");
        for (const ast::write& each : statement.writes)
            writes_.push_back(std::make_unique<write_statement>(unit, each));
        check_batch(type_, bind({}), statement.options.timestamp.has_value());
        timestamp_ = option_operand(unit, statement.options.timestamp, "[timestamp]", type_id::bigint);
        const auto is_elsewhere = [&](const auto& each) {
            return &each->target() != &writes_.front()->target();
        };
        // Cassandra names the key's markers only if all markers are of one table, which the batch's own is
        // not.
        if (std::ranges::any_of(writes_, is_elsewhere) || (timestamp_ && timestamp_->marker()))
            unit.signature.key_markers.clear();
    }

    answer run(database& db, const execution& call) const override {
        execution timed = call;
        if (const auto own = integer_option<std::int64_t>(timestamp_, {db, call, call.values}))
            timed.timestamp = own;
        return commit(db, bind(call.values), timed, type_);
    }

private:
    [[nodiscard]] std::vector<bound_write> bind(bound_values values) const {
        std::vector<bound_write> bound;
        bound.reserve(writes_.size());
        for (const auto& each : writes_) bound.push_back({each.get(), values});
        return bound;
    }

    batch_type type_;
    std::vector<std::unique_ptr<write_statement>> writes_;
    std::optional<operand> timestamp_;
};

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::batch& statement) {
    return std::make_unique<batch_plan>(unit, statement);
}

answer run_batch(database& db, batch_type type, std::span<const batch_entry> entries, const execution& call) {
    std::vector<bound_write> writes;
    for (const auto& [each, values] : entries) {
        const auto* const statement = dynamic_cast<const write_statement*>(each);
        if (!statement)
            reject_invalid(
                "Invalid statement in batch: only UPDATE, INSERT and DELETE statements are allowed.");
        writes.push_back({statement, values});
    }
    check_batch(type, writes, false);
    return rejecting_bad_values([&] { return commit(db, writes, call, type); });
}

}  // namespace cql::server
