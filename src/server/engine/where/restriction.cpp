#include "server/engine/where/restriction.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/engine/terms/typed_term.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using subject = ast::relation::subject;

/// Whether a storage-attached index on such a column serves ranges.
bool is_indexed_as_number(const type& of) noexcept {
    using enum type_id;
    const type_id id = of.id();
    return of.parameters().empty() && id != text && id != ascii && id != boolean && id != uuid && id != blob;
}

}  // namespace

restriction::restriction(compilation& unit, const ast::relation& relation)
    : values_{compile(unit, relation)}, is_{map_key_ ? comparison::contains : relation.is} {
    if (is_ == comparison::in && values_.single()) is_ = comparison::equal;
}

choices restriction::compile(compilation& unit, const ast::relation& relation) {
    const table& target = unit.opened();
    if (relation.is == comparison::unequal) reject_invalid(R"(Unsupported "!=" relation)");
    if (relation.about == subject::token) {
        if (!std::ranges::equal(relation.columns, target.partition_key(), {}, {}, &table_column::name)) {
            reject_invalid("The token() function must be applied to all of the partition key, in its order");
        }
        return {unit, relation.is, relation.value, "partition key token", token_type(target.scheme())};
    }
    for (const std::string& name : relation.columns) columns_.push_back(target.column(name));
    if (relation.about == subject::tuple) return compile_tuple(unit, relation);

    const table_column& column = columns_.front();
    if (relation.element) {
        if (column.type.id() != type_id::map || !column.multi_cell || relation.is != comparison::equal) {
            reject_invalid("Only an entry of a map that is not frozen can be restricted, and only by '='");
        }
        map_key_.emplace(unit, *relation.element, fmt::format("key({})", column.name),
                         column.type.parameters().front());
        return compile_compared(unit, column.name, column.type, comparison::contains, relation.value);
    }
    if (column.descending && looks_inside(relation.is)) {
        reject_invalid("Cannot use CONTAINS on the descending clustering column {}", column.name);
    }
    if (column.multi_cell && !looks_inside(relation.is)) {
        reject_invalid("Column '{}' ({}) is not frozen, and cannot be restricted as a whole", column.name,
                       spell(column));
    }
    return compile_compared(unit, column.name, column.type, relation.is, relation.value);
}

choices restriction::compile_tuple(compilation& unit, const ast::relation& relation) {
    std::vector<type> parts;
    for (const table_column& column : columns_) {
        if (column.kind != table_column::role::clustering_key ||
            column.position != columns_[0].position + parts.size()) {
            reject_invalid("Multi-column relations take only clustering columns, in their order, but got {}",
                           column.name);
        }
        parts.push_back(column.type);
    }
    std::string name = fmt::format("({})", detail::join(relation.columns, std::identity{}));
    std::erase(name, ' ');
    choices compiled{unit, relation.is, relation.value, name, tuple_.emplace(type::tuple(std::move(parts)))};

    const bool has_many = relation.is == comparison::in;
    if (has_many && relation.value.is == ast::term::kind::marker && relation.value.name.empty())
        unit.signature.markers[relation.value.marker].name = "in" + name;
    for (const ast::term& tuple :
         has_many ? std::span{relation.value.items} : std::span{&relation.value, 1}) {
        if (tuple.is != ast::term::kind::tuple) continue;
        if (tuple.items.size() != columns_.size()) {
            reject_invalid("Expected {} elements in value tuple, but got {}", columns_.size(),
                           tuple.items.size());
        }
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const ast::term& item = tuple.items[i];
            if (item.is == ast::term::kind::marker && item.name.empty())
                unit.signature.markers[item.marker].name = columns_[i].name;
        }
    }
    return compiled;
}

std::optional<std::size_t> restriction::marker() const noexcept {
    return values_.single() ? values_.single()->marker() : std::nullopt;
}

void restriction::check_beside(const restriction& other) const {
    const auto name = &table_column::name;
    const auto shared = std::ranges::find_first_of(columns_, other.columns_, {}, name, name);
    const bool both_on_token = columns_.empty() && other.columns_.empty();
    if ((shared == columns_.end() && !both_on_token) || (looks_inside(is_) && looks_inside(other.is_)))
        return;
    const bool start_alike = both_on_token || columns_.front().name == other.columns_.front().name;
    if (start_alike && is_range(is_) && is_range(other.is_) &&
        is_lower_bound(is_) != is_lower_bound(other.is_))
        return;
    reject_invalid(
        "{} cannot be restricted by more than one relation, unless they are the two ends of a range",
        both_on_token ? "token()" : shared->name);
}

bool restriction::is_served_by(const table_index& index) const {
    using part = table_index::part;
    const auto column = std::ranges::find(columns_, index.column, &table_column::name);
    if (column == columns_.end()) return false;
    if (looks_inside(is_)) {
        return index.of == (map_key_                      ? part::entries
                            : is_ == comparison::contains ? part::values
                                                          : part::keys);
    }
    return is_ == comparison::equal ||
           (is_range(is_) && index.is_storage_attached() && is_indexed_as_number(column->type));
}

std::vector<key> restriction::evaluate(const scope& in) const {
    const auto require = [&](value& given) {
        if (!given)
            reject_invalid("Invalid null value in condition for {}",
                           columns_.empty() ? "token()" : columns_[0].name);
        return std::move(*given);
    };
    std::vector<key> found;
    for (value& choice : values_.evaluate(in)) {
        key& parts = found.emplace_back();
        if (!tuple_) {
            parts.push_back(require(choice));
            continue;
        }
        for (value& part : items_of(*tuple_, require(choice))) parts.push_back(require(part));
    }
    return found;
}

restriction::filter restriction::as_filter(const scope& in) const {
    if (tuple_ && (is_range(is_) || (is_ == comparison::in && columns_.size() > 1))) {
        reject_invalid("Multi-column slice and IN restrictions cannot be used for filtering");
    }
    return [this, wanted = evaluate(in),
            map_key = map_key_ ? value{map_key_->require(in)} : std::nullopt](const found_row& row) {
        return std::ranges::any_of(wanted, [&](const key& choice) {
            for (std::size_t i = 0; i < columns_.size(); ++i) {
                const type& of = columns_[i].type;
                const value actual =
                    map_key ? element_of(of, row.read(columns_[i]), *map_key) : row.read(columns_[i]);
                if (!actual) return false;
                if (map_key ? !same(of.parameters().back(), *actual, choice[i])
                            : !satisfies(of, *actual, is_, choice[i]))
                    return false;
            }
            return true;
        });
    };
}

}  // namespace cql::server
