#include <algorithm>

#include "base/text.hpp"
#include "server/engine/operand.hpp"
#include "server/engine/trace.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using role = column_definition::role;

struct assignment {
    column_definition column;
    operand source;
};

class insert_plan final : public plan {
public:
    insert_plan(compilation& unit, const ast::insert& statement) : table_{unit.open(statement.table)} {
        if (statement.columns.size() != statement.values.size())
            reject_invalid("Unmatched column names/values");
        for (std::size_t i = 0; i < statement.columns.size(); ++i) {
            const column_definition& column = table_->column(statement.columns[i]);
            if (source_of(column)) reject_invalid("The column names contains duplicates");
            assignments_.push_back({column, operand{unit, statement.values[i], column.name, column.type}});
        }
        if (statement.timestamp)
            timestamp_.emplace(unit, *statement.timestamp, "[timestamp]", type_id::bigint);

        partition_key_ = sources_of(table_->partition_key(), "partition key parts");
        clustering_key_ = sources_of(table_->clustering_key(), "clustering keys");
        set_key_markers(unit.signature, partition_key_);
    }

    answer run(database& db, const execution& call) const override {
        const keyspace& space = db.keyspace_named(table_->keyspace());
        space.require_modifiable();
        if (is_serial(call.consistency))
            reject_invalid("You must use conditional updates for serializable writes");

        const key partition_key = evaluate_key(partition_key_, call.values);
        key clustering_key = evaluate_key(clustering_key_, call.values);
        auto cells = evaluate_cells(call.values);
        const std::int64_t written_at = timestamp(db, call);
        auto where = partition_position::of(table_->scheme(), partition_key);
        if (call.trace) call.trace->note("Determining replicas for mutation");
        db.members.require_replicas(space, where.token, call.consistency, call.coordinator);
        if (call.trace) {
            call.trace->note_on_replicas(space, where.token,
                                         fmt::format("Adding to {} memtable", table_->name()));
        }

        row& written = table_->data().insert(std::move(where), partition_key, std::move(clustering_key));
        for (auto& [slot, content] : cells) written.write(slot, {std::move(content), written_at});
        return {};
    }

private:
    [[nodiscard]] const operand* source_of(const column_definition& column) const noexcept {
        const auto found = std::ranges::find_if(
            assignments_, [&](const assignment& each) { return each.column.name == column.name; });
        return found == assignments_.end() ? nullptr : &found->source;
    }

    [[nodiscard]] std::vector<const operand*> sources_of(std::span<const column_definition> key_columns,
                                                         std::string_view what) const {
        std::vector<const operand*> sources;
        std::vector<std::string_view> missing;
        for (const column_definition& column : key_columns) {
            sources.push_back(source_of(column));
            if (!sources.back()) missing.push_back(column.name);
        }
        if (!missing.empty())
            reject_invalid("Some {} are missing: {}", what, detail::join(missing, std::identity{}));
        return sources;
    }

    static key evaluate_key(std::span<const operand* const> sources, bound_values values) {
        key parts;
        std::size_t size = 0;
        for (const operand* source : sources) size += parts.emplace_back(source->require(values)).size();
        check_key_size(size);
        return parts;
    }

    /// The slot and new value of each regular column that is not unset.
    [[nodiscard]] std::vector<std::pair<std::size_t, value>> evaluate_cells(bound_values values) const {
        std::vector<std::pair<std::size_t, value>> cells;
        for (const auto& [column, source] : assignments_) {
            if (column.is != role::regular || source.is_unset(values)) continue;
            value content = source.evaluate(values);
            if (content && column.multi_cell && items_of(column.type, *content).empty()) content.reset();
            cells.emplace_back(column.position, std::move(content));
        }
        return cells;
    }

    std::int64_t timestamp(database& db, const execution& call) const {
        if (const auto own = integer_option<std::int64_t>(timestamp_, call.values)) return *own;
        return call.timestamp ? *call.timestamp : db.new_timestamp(call.now);
    }

    std::shared_ptr<table> table_;
    std::vector<assignment> assignments_;
    std::vector<const operand*> partition_key_;  ///< These point into `assignments_`.
    std::vector<const operand*> clustering_key_;
    std::optional<operand> timestamp_;
};

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::insert& statement) {
    return std::make_unique<insert_plan>(unit, statement);
}

}  // namespace cql::server
