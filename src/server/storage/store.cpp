#include "server/storage/store.hpp"

#include <algorithm>

namespace cql::server {
namespace {

/// The timestamp of the latest range tombstone at a row or a bound.
std::int64_t deleted_at(const partition& in, const auto& place) {
    const auto next = in.deleted_from.upper_bound(place);
    return next == in.deleted_from.begin() ? never : std::prev(next)->second;
}

void remember(partition& in, const range_tombstone& deletion) {
    auto& steps = in.deleted_from;
    const auto step_at = [&](const key_bound& at) { return steps.try_emplace(at, deleted_at(in, at)).first; };
    const auto end = step_at(deletion.rows.end);
    for (auto next = step_at(deletion.rows.start); next != end;) {
        next->second = std::max(next->second, deletion.deleted_at);
        const bool is_level = next != steps.begin() && std::prev(next)->second == next->second;
        next = is_level ? steps.erase(next) : std::next(next);
    }
}

}  // namespace

const row* partition::find(const std::optional<server::key>& clustering_key) const {
    if (!clustering_key) return &statics;
    const auto found = rows.find(*clustering_key);
    return found == rows.end() ? nullptr : &found->second;
}

const partition* store::find(const partition_position& where) const noexcept {
    const auto found = index_.find(where);
    return found == index_.end() ? nullptr : &(*found)->second;
}

void store::apply(mutation change) {
    auto found = index_.find(change.where);
    if (found == index_.end()) {
        partition added{.key = std::move(change.partition_key),
                        .rows = decltype(partition::rows){clustering_},
                        .deleted_from = decltype(partition::deleted_from){clustering_}};
        found = index_.insert(&*partitions_.emplace(std::move(change.where), std::move(added)).first).first;
    }
    partition& target = (*found)->second;
    for (const range_tombstone& deletion : change.tombstones) apply(target, deletion);
    for (row_update& update : change.rows) apply(target, update);
}

void store::apply(partition& target, const range_tombstone& deletion) const {
    if (deletion.is_whole_partition) target.statics.erase_until(deletion.deleted_at, true);
    auto next = target.rows.lower_bound(deletion.rows.start);
    while (next != target.rows.end() && clustering_(next->first, deletion.rows.end)) {
        next->second.erase_until(deletion.deleted_at, false);
        next = next->second.is_empty() ? target.rows.erase(next) : std::next(next);
    }
    remember(target, deletion);
}

void store::apply(partition& target, row_update& update) {
    const std::int64_t shadow = update.clustering_key ? deleted_at(target, *update.clustering_key) : never;
    row& written = update.clustering_key ? target.rows[std::move(*update.clustering_key)] : target.statics;
    if (update.deleted_at != never) written.erase_until(update.deleted_at, true);
    written.mark(update.marker, shadow);
    for (cell_write& each : update.cells) written.write(std::move(each), shadow);
}

void store::purge(const partition_position& where, const key& prefix) {
    const auto found = partitions_.find(where);
    if (found == partitions_.end()) return;
    auto& rows = found->second.rows;
    rows.erase(rows.lower_bound(key_bound{prefix, false}), rows.lower_bound(key_bound{prefix, true}));
    if (!rows.empty()) return;
    index_.erase(&*found);
    partitions_.erase(found);
}

void store::drop(const table_column& column) noexcept {
    for (auto& [where, each] : partitions_) {
        each.statics.drop(column);
        for (auto& [clustering_key, cells] : each.rows) cells.drop(column);
    }
}

void store::clear() noexcept {
    index_.clear();
    partitions_.clear();
}

}  // namespace cql::server
