#include "server/engine/read/scan.hpp"

#include <algorithm>
#include <ranges>

#include <cql/varint.hpp>

#include "server/engine/trace.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using role = table_column::role;

/// For a read of more than one partition.
void refuse_serial_read(consistency level) {
    if (is_serial(level))
        reject_invalid("SERIAL/LOCAL_SERIAL consistency may only be requested for one partition at a time");
}

/// Empty for the ring's minimum, which no key has: as the start of a range or as its end, it sets no limit.
std::optional<token> decode_token(partitioner scheme, bytes_view bytes) {
    const std::string digits = bytes.empty() ? "0" : to_string(varint::from_bytes(bytes));
    if (digits == (scheme == partitioner::random ? "-1" : std::to_string(never))) return std::nullopt;
    const std::optional<token> parsed = token::parse(scheme, digits);
    if (!parsed) reject_invalid("The token {} is out of the partitioner's range", digits);
    return parsed;
}

}  // namespace

scan::scan(const scope& in, const table& source, const restrictions& where, manner how)
    : in_{in},
      space_{in.db.keyspace_named(source.keyspace())},
      source_{source},
      where_{where},
      how_{std::move(how)},
      now_{in.call.seconds()},
      slices_{where.slices(in)},
      filters_{where.filters(in)} {
    if (how_.reversed) std::ranges::reverse(slices_);
    for (const auto& [bytes, is] : where.token_bounds(in)) {
        if (const std::optional<token> limit = decode_token(source.scheme(), bytes))
            token_bounds_.emplace_back(*limit, is);
    }
}

void scan::run(const visitor& visit) const {
    where_.names_partitions() ? read_named_partitions(visit) : read_all_partitions(visit);
}

void scan::read_named_partitions(const visitor& visit) const {
    const execution& call = in_.call;
    const std::vector<key> keys = where_.partition_keys(in_);
    check_combinations(keys.size() * slices_.size());
    if (keys.size() > 1) refuse_serial_read(call.consistency);
    auto next = keys.begin();
    if (how_.resume)
        next = std::lower_bound(next, keys.end(), how_.resume->partition_key,
                                key_order{source_.partition_key()});
    for (; next != keys.end(); ++next) {
        const auto position = partition_position::of(source_.scheme(), *next);
        if (!is_in_token_range(position.token)) continue;
        const token home = source_.tablets.placed_at(position.token);
        in_.db.members.require_replicas(space_, home, call.consistency, call.coordinator);
        if (call.trace) {
            call.trace->note_on_replicas(space_, home,
                                         "Executing single-partition query on " + source_.name());
        }
        const partition* const found = source_.data().find(position);
        if (found && !read_partition(*found, visit)) return;
    }
}

void scan::read_all_partitions(const visitor& visit) const {
    const execution& call = in_.call;
    refuse_serial_read(call.consistency);
    if (call.trace) call.trace->note("Computing ranges to query");
    std::optional<token> first;
    std::optional<token> last;
    for (const auto& [limit, is] : token_bounds_) {
        if (is == comparison::equal || is_lower_bound(is)) first = limit;
        if (!is_lower_bound(is)) last = limit;
    }
    in_.db.members.require_range(space_, source_.tablets, first, last, call.consistency, call.coordinator);

    const store::partition_map& partitions = source_.data().partitions();
    auto next = first ? partitions.lower_bound({*first, {}}) : partitions.begin();
    if (how_.resume)
        next = partitions.lower_bound(partition_position::of(source_.scheme(), how_.resume->partition_key));
    for (; next != partitions.end() && (!last || next->first.token <= *last); ++next) {
        if (is_in_token_range(next->first.token) && !read_partition(next->second, visit)) return;
    }
}

bool scan::read_partition(const partition& from, const visitor& visit) const {
    const key_order& before = source_.data().clustering();
    const bool resumes = how_.resume && how_.resume->partition_key == from.key;
    if (resumes && !how_.resume->clustering_key) return true;
    std::uint64_t given = resumes ? how_.resume->rows_of_partition : 0;
    bool has_rows = resumes;
    bool wants_more = true;

    const auto read = [&](const auto& rows) {
        for (const auto& [clustering_key, cells] : rows) {
            if (!wants_more || given >= how_.per_partition) return;
            if (!cells.is_live(now_)) continue;
            has_rows = true;
            const found_row row{from, &clustering_key, &cells, now_};
            if (passes(row)) wants_more = visit(row, ++given);
        }
    };
    for (const slice& wanted : slices_) {
        if (!wants_more) break;
        const key_bound* start = &wanted.start;
        const key_bound* end = &wanted.end;
        const key_bound reached =
            resumes ? key_bound{*how_.resume->clustering_key, !how_.reversed} : key_bound{};
        if (resumes && how_.reversed && before(reached, *end)) end = &reached;
        if (resumes && !how_.reversed && before(*start, reached)) start = &reached;
        if (!before(*start, *end)) continue;
        const std::ranges::subrange rows{from.rows.lower_bound(*start), from.rows.lower_bound(*end)};
        how_.reversed ? read(std::views::reverse(rows)) : read(rows);
    }

    // A partition that has only static values gives one row, to a query that asks nothing of its rows.
    if (has_rows || !from.statics.is_live(now_) || where_.restricts(role::clustering_key) ||
        where_.restricts(role::regular))
        return wants_more;
    const found_row statics_alone{from, nullptr, nullptr, now_};
    return !passes(statics_alone) || visit(statics_alone, 1);
}

bool scan::is_in_token_range(const token& position) const {
    return std::ranges::all_of(
        token_bounds_, [&](const auto& bound) { return satisfies(position <=> bound.first, bound.second); });
}

bool scan::passes(const found_row& row) const {
    return std::ranges::all_of(filters_, [&](const restriction::filter& each) { return each(row); });
}

}  // namespace cql::server
