#include "server/storage/store.hpp"

#include <algorithm>

namespace cql::server {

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
        partition added{std::move(change.partition_key), decltype(partition::rows){clustering_}};
        found = index_.insert(&*partitions_.emplace(std::move(change.where), std::move(added)).first).first;
    }
    partition& target = (*found)->second;
    for (range_tombstone& deletion : change.tombstones) apply(target, std::move(deletion));
    for (row_update& update : change.rows) apply(target, update);
}

void store::apply(partition& target, range_tombstone deletion) const {
    if (deletion.is_whole_partition) target.statics.erase_until(deletion.deleted_at, true);
    auto next = target.rows.lower_bound(deletion.rows.start);
    while (next != target.rows.end() && clustering_(next->first, deletion.rows.end)) {
        next->second.erase_until(deletion.deleted_at, false);
        next = next->second.is_empty() ? target.rows.erase(next) : std::next(next);
    }
    std::erase_if(target.tombstones, [&](const range_tombstone& older) {
        return older.deleted_at <= deletion.deleted_at &&
               !clustering_(older.rows.start, deletion.rows.start) &&
               !clustering_(deletion.rows.end, older.rows.end);
    });
    target.tombstones.push_back(std::move(deletion));
}

void store::apply(partition& target, row_update& update) const {
    std::int64_t shadow = never;
    for (const range_tombstone& each : target.tombstones) {
        if (update.clustering_key && each.deleted_at > shadow &&
            clustering_.holds(each.rows, *update.clustering_key))
            shadow = each.deleted_at;
    }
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

void store::drop(const column_definition& column) noexcept {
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
