#include "server/storage/store.hpp"

#include <algorithm>

#include "server/rejection.hpp"

namespace cql::server {
namespace {

bool supersedes(const stored_cell& update, const stored_cell& current) noexcept {
    if (update.written_at != current.written_at) return update.written_at > current.written_at;
    if (!update.value || !current.value) return !update.value;
    return detail::as_text(*update.value) > detail::as_text(*current.value);
}

blob routing_key_of(const key& parts) {
    if (parts.size() == 1) return parts.front();
    detail::byte_buffer out;
    for (const blob& part : parts) {
        check_key_size(part.size());
        out.write_short_bytes(part);
        out.write(std::uint8_t{0});
    }
    return detail::to_blob(out.view());
}

}  // namespace

bool key_order::operator()(const key& row, const key_bound& bound) const {
    const auto order = compare_common(row, bound.prefix);
    return std::is_eq(order) ? bound.after : std::is_lt(order);
}

std::weak_ordering key_order::compare_common(const key& a, const key& b) const {
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        const auto& [of, descending] = (*parts_)[i];
        const auto order = descending ? compare(of, b[i], a[i]) : compare(of, a[i], b[i]);
        if (std::is_neq(order)) return order;
    }
    return std::weak_ordering::equivalent;
}

const stored_cell& row::cell(std::size_t slot) const noexcept {
    static const stored_cell unwritten;
    return slot < cells_.size() ? cells_[slot] : unwritten;
}

void row::write(std::size_t slot, stored_cell update) {
    if (slot >= cells_.size()) cells_.resize(slot + 1);
    if (supersedes(update, cells_[slot])) cells_[slot] = std::move(update);
}

partition_position partition_position::of(partitioner scheme, const key& partition_key) {
    blob routing_key = routing_key_of(partition_key);
    if (routing_key.empty()) reject_invalid("Key may not be empty");
    check_key_size(routing_key.size());
    return {token::of(scheme, routing_key).value(), std::move(routing_key)};
}

row& store::insert(partition_position where, const key& partition_key, key clustering_key) {
    auto found = partitions_.lower_bound(where);
    if (found == partitions_.end() || where < found->first) {
        partition added{.key = partition_key, .rows = decltype(partition::rows){clustering_}};
        found = partitions_.emplace_hint(found, std::move(where), std::move(added));
    }
    return found->second.rows[std::move(clustering_key)];
}

void store::purge(const partition_position& where, const key& prefix) {
    const auto found = partitions_.find(where);
    if (found == partitions_.end()) return;
    auto& rows = found->second.rows;
    rows.erase(rows.lower_bound(key_bound{prefix, false}), rows.lower_bound(key_bound{prefix, true}));
    if (rows.empty()) partitions_.erase(found);
}

void check_key_size(std::size_t size) {
    if (size > UINT16_MAX) reject_invalid("Key length of {} is longer than maximum of {}", size, UINT16_MAX);
}

}  // namespace cql::server
