#include "server/engine/restrictions.hpp"

#include <algorithm>

#include "server/rejection.hpp"

namespace cql::server {
namespace {

using role = column_definition::role;

constexpr std::size_t max_combinations = 100'000;

[[noreturn]] void reject_filtering(bool allowed) {
    if (allowed) not_implemented("Filtering, which this query needs (ALLOW FILTERING),");
    reject_invalid(
        "Cannot execute this query as it might involve data filtering and thus may have unpredictable "
        "performance. If you want to execute this query despite the performance unpredictability, use ALLOW "
        "FILTERING");
}

}  // namespace

restrictions::restrictions(compilation& unit, const table& target, std::span<const ast::relation> where,
                           bool allow_filtering) {
    for (const column_definition& column : target.partition_key()) partition_key_.push_back({column});
    for (const column_definition& column : target.clustering_key()) clustering_key_.push_back({column});
    bool restricts_regular_column = false;
    for (const ast::relation& relation : where) {
        const column_definition& column = target.column(relation.column);
        if (column.is == role::regular) {
            restricts_regular_column = true;
        } else {
            (column.is == role::clustering ? clustering_key_ : partition_key_)[column.position].add(unit,
                                                                                                    relation);
        }
    }
    if (needs_filtering(allow_filtering) || restricts_regular_column) reject_filtering(allow_filtering);

    std::vector<const operand*> key_parts;
    for (const condition& part : partition_key_) {
        const bool is_single = part.choices && part.choices->size() == 1 && !part.choices_are_list;
        key_parts.push_back(is_single ? &part.choices->front() : nullptr);
    }
    set_key_markers(unit.signature, key_parts);
}

bool restrictions::needs_filtering(bool allow_filtering) const {
    for (std::size_t i = 1; i < clustering_key_.size(); ++i) {
        const condition& before = clustering_key_[i - 1];
        if (!clustering_key_[i].is_restricted() || before.choices) continue;
        if (allow_filtering) return true;
        reject_invalid(R"(PRIMARY KEY column "{}" cannot be restricted as preceding column "{}" is {})",
                       clustering_key_[i].column.name, before.column.name,
                       before.is_range() ? "restricted by a non-EQ relation" : "not restricted");
    }
    if (std::ranges::all_of(partition_key_, [](const condition& part) { return part.choices.has_value(); })) {
        return false;
    }
    return std::ranges::any_of(partition_key_, &condition::is_restricted) ||
           std::ranges::any_of(clustering_key_, &condition::is_restricted);
}

void restrictions::condition::add(compilation& unit, const ast::relation& relation) {
    using kind = ast::relation::kind;
    const bool is_choice = relation.is == kind::equal || relation.is == kind::in;
    if (choices || (is_choice && is_range())) {
        reject_invalid("{} cannot be restricted by more than one relation if it includes an Equal or an IN",
                       column.name);
    }
    const auto compile = [&](const ast::term& term) { return operand{unit, term, column.name, column.type}; };
    if (!is_choice) {
        const bool is_lower = relation.is == kind::greater || relation.is == kind::greater_or_equal;
        std::optional<limit>& side = is_lower ? lower : upper;
        if (side) {
            reject_invalid("More than one restriction was found for the {} bound on {}",
                           is_lower ? "start" : "end", column.name);
        }
        side = limit{compile(relation.value),
                     relation.is == kind::greater_or_equal || relation.is == kind::less_or_equal};
        return;
    }
    choices.emplace();
    if (relation.is == kind::equal) {
        choices->push_back(compile(relation.value));
    } else if (relation.value.is == ast::term::kind::marker) {
        choices_are_list = true;
        choices->emplace_back(unit, relation.value, fmt::format("in({})", column.name),
                              type::list(column.type));
    } else {
        for (const ast::term& item : relation.value.items) choices->push_back(compile(item));
    }
}

std::vector<blob> restrictions::condition::evaluate_choices(bound_values values) const {
    std::vector<blob> found;
    for (const operand& choice : *choices) found.push_back(choice.require(values));
    if (choices_are_list) {
        const blob list = std::move(found.front());
        found.clear();
        for (const bytes_view item : items_of(type::list(column.type), list))
            found.push_back(detail::to_blob(item));
    }
    const auto before = [&](const blob& a, const blob& b) { return std::is_lt(compare(column.type, a, b)); };
    std::ranges::sort(found, before);
    found.erase(std::unique(found.begin(), found.end(), std::not_fn(before)), found.end());
    if (column.descending) std::ranges::reverse(found);
    return found;
}

std::vector<key> restrictions::combinations(std::span<const condition> columns, bound_values values) {
    std::vector<key> prefixes(1);
    for (const condition& each : columns) {
        if (!each.choices) break;
        const std::vector<blob> choices = each.evaluate_choices(values);
        if (prefixes.size() * choices.size() > max_combinations) {
            reject_invalid("The IN restrictions make more than {} combinations", max_combinations);
        }
        std::vector<key> longer;
        for (const key& prefix : prefixes) {
            for (const blob& choice : choices) longer.emplace_back(prefix).push_back(choice);
        }
        prefixes = std::move(longer);
    }
    return prefixes;
}

std::vector<key> restrictions::partition_keys(bound_values values) const {
    return combinations(partition_key_, values);
}

std::vector<slice> restrictions::slices(bound_values values) const {
    const auto range = std::ranges::find_if(clustering_key_, &condition::is_range);
    const auto narrow = [&](key_bound& bound, const std::optional<limit>& by) {
        if (!by) return;
        bound.prefix.push_back(by->at.require(values));
        if (!by->inclusive) bound.after = !bound.after;
    };
    std::vector<slice> found;
    for (const key& prefix : combinations(clustering_key_, values)) {
        slice& rows = found.emplace_back(slice{{prefix, false}, {prefix, true}});
        if (range == clustering_key_.end()) continue;
        narrow(rows.start, range->column.descending ? range->upper : range->lower);
        narrow(rows.end, range->column.descending ? range->lower : range->upper);
    }
    return found;
}

}  // namespace cql::server
