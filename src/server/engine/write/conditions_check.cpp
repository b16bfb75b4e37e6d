#include "server/engine/write/conditions_check.hpp"

#include <algorithm>

#include "server/rejection.hpp"

namespace cql::server {

conditions_check::conditions_check(database& db, std::span<const bound_write> writes, const execution& call)
    : db_{db},
      writes_{writes},
      call_{call},
      table_{writes.front().statement->target()},
      rows_{table_.data().clustering()} {
    if (!is_serial(call.serial_consistency)) {
        reject_invalid("Invalid consistency for conditional update. Must be one of SERIAL or LOCAL_SERIAL");
    }
    std::optional<partition_position> where;
    for (const bound_write& each : writes) {
        if (&each.statement->target() != &table_)
            reject_invalid("Batch with conditions cannot span multiple tables");
        const restrictions& picks = each.statement->where();
        if (picks.has_in(table_column::role::partition_key) ||
            picks.has_in(table_column::role::clustering_key)) {
            reject_invalid("IN on the primary key is not supported in a batch with conditions");
        }
        const auto position =
            partition_position::of(table_.scheme(), picks.partition_keys({db, call, each.values}).at(0));
        if (where.value_or(position) != position)
            reject_invalid("Batch with conditions cannot span multiple partitions");
        where = position;
        add_demands(each);
    }
    db.members.require_replicas(db.keyspace_named(table_.keyspace()), table_.tablets.placed_at(where->token),
                                call.serial_consistency, call.coordinator);
    stored_ = table_.data().find(*where);
}

void conditions_check::add_demands(const bound_write& write) {
    const write_statement& statement = *write.statement;
    reads_regulars_ |= statement.changes_rows();
    reads_statics_ |= statement.is_conditional() && statement.changes_statics();
    if (statement.must_exist().has_value()) add_demand(row_of(write), statement.must_exist());
    for (const condition& each : statement.conditions()) {
        tested_.insert(each.column().name);
        add_demand(each.column().is_static() ? std::nullopt : row_of(write), std::nullopt);
    }
}

void conditions_check::add_demand(const std::optional<key>& clustering_key, demand asked) {
    if (!clustering_key && !statics_) statics_.emplace(asked);
    if ((clustering_key ? rows_.try_emplace(*clustering_key, asked).first->second : *statics_) != asked) {
        reject_invalid("Cannot mix IF EXISTS, IF NOT EXISTS and other conditions for the same row");
    }
}

std::optional<key> conditions_check::row_of(const bound_write& write) const {
    if (!write.statement->changes_rows()) return std::nullopt;
    return write.statement->where().clustering_prefixes({db_, call_, write.values}).at(0);
}

/// It looks at every condition, so that a wrong one is rejected whatever the others find.
bool conditions_check::holds() const {
    bool all_hold = true;
    for (const bound_write& write : writes_) {
        const write_statement& statement = *write.statement;
        if (!statement.is_conditional()) continue;
        const row* const cells = find(row_of(write));
        if (const auto wanted = statement.must_exist())
            all_hold &= exists(cells, !statement.changes_rows()) == *wanted;
        for (const condition& each : statement.conditions()) {
            all_hold &= each.holds({db_, call_, write.values},
                                   each.column().is_static() ? find(std::nullopt) : cells);
        }
    }
    return all_hold;
}

bool conditions_check::is_read(const table_column& column) const {
    return column.is_key() || (column.is_static() ? reads_statics_ : reads_regulars_) ||
           tested_.contains(column.name);
}

const row* conditions_check::find(const std::optional<key>& clustering_key) const {
    return stored_ ? stored_->find(clustering_key) : nullptr;
}

bool conditions_check::exists(const row* cells, bool is_static) const {
    const std::int64_t now = call_.seconds();
    return cells &&
           (cells->is_marked(now) || std::ranges::any_of(table_.columns(), [&](const table_column& column) {
                return !column.is_key() && column.is_static() == is_static && is_read(column) &&
                       cells->read(column, now);
            }));
}

std::vector<const table_column*> conditions_check::shown_columns(bool in_batch) const {
    const bool shows_all = std::ranges::any_of(
        writes_, [](const bound_write& each) { return each.statement->must_exist().has_value(); });
    std::vector<const table_column*> shown;
    for (const table_column& column : table_.columns()) {
        if (shows_all || (in_batch && column.is_key())) shown.push_back(&column);
    }
    for (const bound_write& write : writes_) {
        for (const condition& each : write.statement->conditions()) {
            const table_column* const column = &table_.column(each.column().name);
            if (!std::ranges::contains(shown, column)) shown.push_back(column);
        }
    }
    return shown;
}

page conditions_check::refusal(bool in_batch) const {
    if (!stored_) return verdict(false);
    const std::int64_t now = call_.seconds();
    std::vector<std::optional<found_row>> found;
    for (const auto& [clustering_key, asked] : rows_) {
        const row* const cells = find(clustering_key);
        if (exists(cells, false)) found.emplace_back(found_row{*stored_, &clustering_key, cells, now});
    }
    // With conditions on static columns alone, the partition's first row stands for it.
    for (auto next = stored_->rows.begin(); rows_.empty() && found.empty() && next != stored_->rows.end();
         ++next) {
        if (exists(&next->second, false))
            found.emplace_back(found_row{*stored_, &next->first, &next->second, now});
    }
    if (found.empty() && exists(&stored_->statics, true))
        found.emplace_back(found_row{*stored_, nullptr, nullptr, now});
    return found.empty() ? verdict(false) : show(false, shown_columns(in_batch), found);
}

page conditions_check::row_for_each_write(bool applied, bool in_batch) const {
    const std::int64_t now = call_.seconds();
    std::vector<std::optional<found_row>> found;
    for (const bound_write& write : writes_) {
        const std::optional<key> clustering_key = row_of(write);
        if (const row* const cells = find(clustering_key); clustering_key && exists(cells, false)) {
            found.emplace_back(found_row{*stored_, &stored_->rows.find(*clustering_key)->first, cells, now});
        } else if (stored_ && exists(&stored_->statics, true)) {
            found.emplace_back(found_row{*stored_, nullptr, nullptr, now});
        } else {
            found.emplace_back();
        }
    }
    std::vector<const table_column*> shown = shown_columns(in_batch);
    std::ranges::sort(shown);
    return show(applied, shown, found);
}

page conditions_check::report(bool applied, bool in_batch) const {
    if (db_.members.at(call_.coordinator).shards != 0) return row_for_each_write(applied, in_batch);
    return applied ? verdict(true) : refusal(in_batch);
}

page conditions_check::show(bool applied, std::span<const table_column* const> shown,
                            std::span<const std::optional<found_row>> found) const {
    page result{.rows = found.size(), .columns = verdict(applied).columns};
    for (const table_column* column : shown) {
        result.columns.push_back({table_.keyspace(), table_.name(), column->name, column->type});
    }
    for (const std::optional<found_row>& row : found) {
        write_value(result.cells, encode_boolean(applied));
        for (const table_column* column : shown)
            write_value(result.cells, row && is_read(*column) ? row->read(*column) : std::nullopt);
    }
    return result;
}

page conditions_check::verdict(bool applied) const {
    page result{.rows = 1, .columns = {{table_.keyspace(), table_.name(), "[applied]", type_id::boolean}}};
    write_value(result.cells, encode_boolean(applied));
    return result;
}

}  // namespace cql::server
