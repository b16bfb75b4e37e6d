#include "server/engine/where/restrictions.hpp"

#include <algorithm>

#include "server/engine/limits.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

std::size_t size_of(std::span<const key> keys) noexcept {
    std::size_t size = 0;
    for (const key& each : keys) size += size_of_key(each) + each.size() * sizeof(blob);
    return size;
}

/// Every combination of the values that `parts` name, each once and in the order of the columns.
std::vector<key> combinations(std::span<const restriction* const> parts, const scope& in) {
    std::vector<key> prefixes;
    for (const restriction* part : parts) {
        std::vector<key> choices = part->evaluate(in);
        if (choices.size() > 1) {
            const key_order before{part->columns()};
            std::ranges::sort(choices, before);
            choices.erase(std::unique(choices.begin(), choices.end(), std::not_fn(before)), choices.end());
        }
        if (part == parts.front()) {
            prefixes = std::move(choices);
            continue;
        }
        check_combinations(prefixes.size() * choices.size());
        check_expanded_size(size_of(prefixes) * choices.size() + size_of(choices) * prefixes.size());
        std::vector<key> longer;
        for (const key& prefix : prefixes) {
            for (const key& choice : choices)
                std::ranges::copy(choice, std::back_inserter(longer.emplace_back(prefix)));
        }
        prefixes = std::move(longer);
    }
    if (parts.empty()) prefixes.emplace_back();
    return prefixes;
}

/// The rows under `prefix` that one end of a range lets in. Tuples compare by value, whatever the clustering
/// order, so `(a, b) > (1, 2)` is taken apart into `a > 1`, and `a = 1 AND b > 2`.
std::vector<slice> slices_of(key prefix, const restriction& end, const key& limit) {
    std::vector<slice> found;
    for (std::size_t i = 0; i < limit.size(); ++i) {
        slice& rows = found.emplace_back(slice{{prefix, false}, {prefix, true}});
        prefix.push_back(limit[i]);
        const bool takes_limit = i + 1 == limit.size() && is_inclusive(end.is());
        if (is_lower_bound(end.is()) != end.columns()[i].descending) {
            rows.start = {prefix, !takes_limit};
        } else {
            rows.end = {prefix, takes_limit};
        }
    }
    return found;
}

std::vector<slice> intersection(std::span<const slice> left, std::span<const slice> right,
                                const key_order& before) {
    std::vector<slice> common;
    for (const slice& a : left) {
        for (const slice& b : right) {
            slice both{std::max(a.start, b.start, before), std::min(a.end, b.end, before)};
            if (before(both.start, both.end)) common.push_back(std::move(both));
        }
    }
    std::ranges::sort(common, before, &slice::start);
    return common;
}

[[noreturn]] void reject_filtering() {
    reject_invalid(
        "Cannot execute this query as it might involve data filtering and thus may have unpredictable "
        "performance. If you want to execute this query despite the performance unpredictability, use ALLOW "
        "FILTERING");
}

}  // namespace

void check_combinations(std::size_t count) {
    if (count > limits::keys)
        reject_invalid("The IN restrictions make more than {} combinations", limits::keys);
}

void check_expanded_size(std::size_t bytes) {
    if (bytes > limits::expanded_size) {
        reject_invalid("The keys or writes of the request come to more than {} MiB",
                       limits::expanded_size >> 20);
    }
}

restrictions::restrictions(compilation& unit, std::span<const ast::relation> where) : table_{unit.opened()} {
    if (where.size() > limits::relations)
        reject_invalid("A WHERE clause may have at most {} relations", limits::relations);
    for (const ast::relation& relation : where) {
        restriction added{unit, relation};
        for (const restriction& earlier : all_) added.check_beside(earlier);
        all_.push_back(std::move(added));
    }

    group on_key = all_on(role::partition_key);
    const bool is_named = on_key.size() == table_.partition_key().size() &&
                          std::ranges::all_of(on_key, &restriction::names_values);
    (is_named ? partition_ : filters_) = std::move(on_key);
    for (const restriction* each : all_on(role::clustering_key)) {
        if (looks_inside(each->is()) || each->columns().front().position != named_columns_) {
            filters_.push_back(each);
        } else if (each->names_values()) {
            prefix_.push_back(each);
            named_columns_ += each->columns().size();
        } else {
            range_.push_back(each);
        }
    }
    for (const restriction& each : all_) {
        if (each.columns().empty()) token_.push_back(&each);
        if (each.is_on(role::static_) || each.is_on(role::regular)) filters_.push_back(&each);
    }
    set_key_markers(unit.signature);
}

restrictions::group restrictions::all_on(role part) const {
    group found;
    for (const restriction& each : all_) {
        if (each.is_on(part)) found.push_back(&each);
    }
    std::ranges::stable_sort(found, {},
                             [](const restriction* each) { return each->columns().front().position; });
    return found;
}

/// Tells clients how to route, if each part of the partition key is a marker.
void restrictions::set_key_markers(signature& of) const {
    if (partition_.empty() ||
        !std::ranges::all_of(partition_, [](const restriction* part) { return part->marker().has_value(); }))
        return;
    of.key_markers.clear();
    for (const restriction* part : partition_)
        of.key_markers.push_back(static_cast<std::uint16_t>(*part->marker()));
}

bool restrictions::check_read(bool allow_filtering) const {
    // Cassandra looks only at the first vector that is restricted.
    const auto vector = std::ranges::find_if(table_.columns(), [this](const table_column& column) {
        return !column.is_key() && column.type.id() == type_id::vector && restricts(column);
    });
    for (const auto& [name, index] : table_.indexes) {
        if (vector != table_.columns().end() && index.column == vector->name)
            reject_invalid("Vector indexes only support ANN queries");
    }
    const auto is_indexed = [this](const restriction& each) { return one_index_serves({&each}); };
    const bool has_index = std::ranges::any_of(all_, is_indexed);
    const bool uses_index = has_index && (has_filters() || !names_partitions());
    if (uses_index && has_in(role::partition_key)) {
        reject_invalid("Select on indexed columns and with IN clause for the PRIMARY KEY are not supported");
    }
    if (allow_filtering) return uses_index;

    const auto stray = std::ranges::find_if(
        filters_, [](const restriction* each) { return each->is_on(role::clustering_key); });
    if (stray != filters_.end() && !has_index && !looks_inside((*stray)->is())) {
        reject_invalid(R"(PRIMARY KEY column "{}" cannot be restricted as preceding column "{}" is {})",
                       (*stray)->columns().front().name, table_.clustering_key()[named_columns_].name,
                       range_.empty() ? "not restricted" : "restricted by a non-EQ relation");
    }
    // What picks rows within a partition is filtering too, where the partitions are not known.
    group unkeyed = filters_;
    const bool by_token_and_index = has_token() && !restricts(role::partition_key) && has_filters();
    if (stray != filters_.end() || (!names_partitions() && !by_token_and_index)) {
        unkeyed.append_range(prefix_);
        unkeyed.append_range(range_);
    }
    if (!unkeyed.empty() && !one_index_serves(unkeyed)) reject_filtering();
    return uses_index;
}

/// Storage-attached indexes work together, and each legacy one alone and for one relation.
bool restrictions::one_index_serves(const group& wanted) const {
    return std::ranges::all_of(wanted, [&](const restriction* each) {
        return std::ranges::any_of(table_.indexes, [&](const auto& entry) {
            return each->is_served_by(entry.second) &&
                   (wanted.size() == 1 || entry.second.is_storage_attached());
        });
    });
}

bool restrictions::restricts(role part) const noexcept {
    return std::ranges::any_of(all_, [&](const restriction& each) { return each.is_on(part); });
}

bool restrictions::restricts(const table_column& column) const noexcept {
    return std::ranges::any_of(all_, [&](const restriction& each) { return each.is_on(column); });
}

bool restrictions::has_in(role part) const noexcept {
    return std::ranges::any_of(
        all_, [&](const restriction& each) { return each.is_on(part) && each.is() == comparison::in; });
}

bool restrictions::has_one_value(const table_column& column) const noexcept {
    return std::ranges::any_of(
        all_, [&](const restriction& each) { return each.is() == comparison::equal && each.is_on(column); });
}

std::vector<key> restrictions::partition_keys(const scope& in) const { return combinations(partition_, in); }

std::vector<key> restrictions::clustering_prefixes(const scope& in) const {
    return combinations(prefix_, in);
}

std::vector<slice> restrictions::slices(const scope& in) const {
    std::vector<key> ends;
    for (const restriction* end : range_) ends.push_back(end->evaluate(in).front());
    std::vector<slice> found;
    const std::vector<key> prefixes = clustering_prefixes(in);
    check_expanded_size(prefixes.size() * size_of(ends));
    for (const key& prefix : prefixes) {
        std::vector<slice> rows{{{prefix, false}, {prefix, true}}};
        for (std::size_t i = 0; i < range_.size(); ++i) {
            rows = intersection(rows, slices_of(prefix, *range_[i], ends[i]), table_.data().clustering());
        }
        std::ranges::move(rows, std::back_inserter(found));
    }
    return found;
}

std::vector<token_bound> restrictions::token_bounds(const scope& in) const {
    std::vector<token_bound> bounds;
    for (const restriction* each : token_) bounds.push_back({each->evaluate(in).front().front(), each->is()});
    return bounds;
}

std::vector<restriction::filter> restrictions::filters(const scope& in) const {
    std::vector<restriction::filter> made;
    for (const restriction* each : filters_) made.push_back(each->as_filter(in));
    return made;
}

}  // namespace cql::server
