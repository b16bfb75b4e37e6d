#include "server/storage/schema.hpp"

#include <algorithm>
#include <array>

#include "server/rejection.hpp"
#include "types/lexer.hpp"

namespace cql::server {

using role = table_column::role;

std::string table_index::target() const {
    static constexpr auto names = std::to_array<std::string_view>({"", "keys", "values", "entries", "full"});
    if (of == part::simple) return detail::spell_name(column);
    return fmt::format("{}({})", names.at(static_cast<std::size_t>(of)), detail::spell_name(column));
}

table::table(std::string keyspace, std::string name, uuid id, partitioner scheme,
             std::vector<table_column> partition_key, std::vector<table_column> clustering_key)
    : keyspace_{std::move(keyspace)},
      name_{std::move(name)},
      id_{id},
      scheme_{scheme},
      partition_key_size_{partition_key.size()},
      clustering_key_size_{clustering_key.size()},
      data_{key_order{clustering_key}} {
    const auto add_key = [this](std::vector<table_column>& parts, role kind) {
        for (std::size_t position = 0; table_column& part : parts) {
            part.kind = kind;
            part.position = position++;
            columns_.push_back(std::move(part));
        }
    };
    add_key(partition_key, role::partition_key);
    add_key(clustering_key, role::clustering_key);
}

const table_column* table::find_column(std::string_view name) const noexcept {
    for (const table_column& part : columns().first(partition_key_size_ + clustering_key_size_)) {
        if (part.name == name) return &part;
    }
    for (const role kind : {role::regular, role::static_}) {
        const auto found = place_of(kind, name);
        if (found != columns_.end() && found->name == name) return &*found;
    }
    return nullptr;
}

std::vector<table_column>::const_iterator table::place_of(role kind, std::string_view name) const noexcept {
    return std::ranges::partition_point(columns_, [&](const table_column& each) {
        return each.kind != kind ? each.kind < kind : each.name < name;
    });
}

const table_column& table::column(std::string_view name) const {
    const table_column* found = find_column(name);
    if (!found) reject_invalid("Undefined column name {} in table {}.{}", name, keyspace_, name_);
    return *found;
}

void table::add_column(table_column added) {
    added.position = slots_used_++;
    if (const auto earlier = dropped_.find(added.name); earlier != dropped_.end())
        added.dropped_at = earlier->second.dropped_at;
    has_counters_ = has_counters_ || added.type.id() == type_id::counter;
    const auto place = place_of(added.kind, added.name);
    columns_.insert(place, std::move(added));
}

void table::drop_column(std::string_view name, std::int64_t timestamp) {
    const auto found = std::ranges::find(columns_, name, &table_column::name);
    data_.drop(*found);
    found->dropped_at = timestamp;
    dropped_.insert_or_assign(found->name, *found);
    columns_.erase(found);
}

void table::rename_column(std::string_view from, std::string to) {
    std::ranges::find(columns_, from, &table_column::name)->name = std::move(to);
}

bool table::update(const type& user_type) {
    bool has_it = false;
    for (table_column& each : columns_) {
        if (!involves_user_type(each.type, user_type.name())) continue;
        each.type = with_user_type(each.type, user_type);
        has_it = true;
    }
    data_.clustering().set_columns(clustering_key());
    return has_it;
}

void table::put(const named_values& values) {
    key partition_key(partition_key_size_);
    row_update update{.clustering_key = key(clustering_key_size_), .marker = {++puts_}};
    std::int64_t last_list_place = 0;
    for (const auto& [name, content] : values) {
        const table_column& target = column(name);
        if (target.kind == role::partition_key) partition_key[target.position] = content.value();
        if (target.kind == role::clustering_key) (*update.clustering_key)[target.position] = content.value();
        if (!target.is_key()) overwrite(update.cells, target, content, update.marker, last_list_place);
    }
    mutation change{partition_position::of(scheme_, partition_key), partition_key};
    change.rows.push_back(std::move(update));
    data_.apply(std::move(change));
}

std::vector<std::string> user_type::spell_fields() const {
    std::vector<std::string> spelled;
    for (const cql::type& field : type.parameters())
        spelled.push_back(spell(field, unfrozen_fields[spelled.size()]));
    return spelled;
}

table* keyspace::find_indexed(std::string_view index) const noexcept {
    const auto found = std::ranges::find_if(
        tables, [&](const auto& entry) { return entry.second->indexes.contains(index); });
    return found == tables.end() ? nullptr : found->second.get();
}

void keyspace::require_modifiable() const {
    if (owned_by != owner::user) reject(errc::unauthorized, "{} keyspace is not user-modifiable.", name);
}

}  // namespace cql::server
