#include "data/bulk/write_queue.hpp"

#include <algorithm>

#include <boost/container_hash/hash.hpp>

namespace cql::detail {
namespace {

/// Larger batches save nothing more, and are a strain on the node.
constexpr std::size_t max_group_bytes = std::size_t{32} << 10;

/// Not so a decimal, where 1.0 is 1.00, nor a type that can hold one.
bool equal_values_have_equal_bytes(const type& of) noexcept {
    return of.id() != type_id::custom && of.id() != type_id::decimal && of.id() < type_id::list;
}

/// A hash of the clustering key. None unless writes with different hashes are sure to share no cell.
std::optional<std::size_t> hash_of_row(const statement& write, const metadata& cluster) {
    // Only a marker written `?` is sure to have the name of its column.
    if (write.text().contains(':')) return std::nullopt;
    const std::span<const column> markers = write.parameters();
    const auto table = cluster.table(markers.front().keyspace, markers.front().table);
    const auto forbids_groups = [](const column_metadata& each) {
        return each.kind == column_metadata::role::static_ || each.declared.type.id() == type_id::counter;
    };
    if (!table || std::ranges::any_of(table->columns, forbids_groups)) return std::nullopt;

    // A column that the metadata has yet to show could be static. `[ttl]` and `[timestamp]` are no columns.
    const auto is_known = [&](const column& each) {
        return each.name.starts_with('[') || table->column(each.name);
    };
    if (!std::ranges::all_of(markers, is_known)) return std::nullopt;

    std::size_t hash = 0;
    for (const column_metadata& part : table->clustering_key()) {
        const auto marker = std::ranges::find(markers, part.name, &column::name);
        if (marker == markers.end() || !equal_values_have_equal_bytes(marker->type)) return std::nullopt;
        const std::optional<bytes_view> bytes = write.bound_value(marker - markers.begin());
        if (!bytes) return std::nullopt;
        boost::hash_combine(hash, as_text(*bytes));
    }
    return hash;
}

std::size_t hash_of_partition(const statement& write, const token& partition) {
    std::size_t hash = partition.prefix();
    boost::hash_combine(hash, write.parameters().front().keyspace);
    boost::hash_combine(hash, write.parameters().front().table);
    return hash;
}

}  // namespace

void write_queue::add(bulk_row row, const statement_info& info) {
    bulk_request& request = rows_per_batch_ > 1 ? place(row, info) : start_request();
    if (!info.has_timestamp) request.timestamp = db_.next_timestamp(info.partition);
    request.bytes += row.bytes;
    request.rows.push_back(std::move(row));
}

bulk_request& write_queue::start_request() {
    return *waiting_.emplace_back(std::make_unique<bulk_request>());
}

bulk_request& write_queue::place(bulk_row& row, const statement_info& info) {
    if (!info.partition) {
        open_groups_.clear();
        return start_request();
    }
    const std::size_t key = hash_of_partition(row.write, *info.partition);
    const auto row_hash = info.fits_batch ? hash_of_row(row.write, db_.metadata()) : std::nullopt;
    if (!row_hash) {
        open_groups_.erase(key);
        return start_request();
    }
    row.row_hash = *row_hash;
    bulk_request*& group = open_groups_[key];
    if (!group || !can_join(*group, row)) {
        group = &start_request();
        group->open_as = key;
    }
    return *group;
}

bool write_queue::can_join(const bulk_request& group, const bulk_row& row) const {
    const statement& first = group.rows.front().write;
    const bool is_same_statement = first.parameters().data() == row.write.parameters().data();
    return is_same_statement && group.rows.size() < rows_per_batch_ &&
           group.bytes + row.bytes <= max_group_bytes && first.own_options() == row.write.own_options() &&
           !std::ranges::contains(group.rows, row.row_hash, &bulk_row::row_hash);
}

std::unique_ptr<bulk_request> write_queue::take() noexcept {
    std::unique_ptr<bulk_request> oldest = std::move(waiting_.front());
    waiting_.pop_front();
    // They were written long ago, and most likely on another core.
    constexpr std::size_t ahead = 8;
    constexpr std::size_t cache_line = 64;
    if (waiting_.size() > ahead) {
        const auto* const later = reinterpret_cast<const std::byte*>(waiting_[ahead].get());
        for (std::size_t at = 0; at < sizeof(bulk_request); at += cache_line)
            __builtin_prefetch(later + at, 1);
    }
    if (const auto key = std::exchange(oldest->open_as, std::nullopt)) {
        const auto open = open_groups_.find(*key);
        if (open != open_groups_.end() && open->second == oldest.get()) open_groups_.erase(open);
    }
    return oldest;
}

}  // namespace cql::detail
