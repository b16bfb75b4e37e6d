#include "server/storage/schema.hpp"

#include <algorithm>

#include "server/rejection.hpp"

namespace cql::server {

using role = column_definition::role;

table::table(std::string keyspace, std::string name, uuid id, partitioner scheme,
             std::vector<column_definition> partition_key, std::vector<column_definition> clustering_key)
    : keyspace_{std::move(keyspace)},
      name_{std::move(name)},
      id_{id},
      scheme_{scheme},
      partition_key_size_{partition_key.size()},
      clustering_key_size_{clustering_key.size()},
      data_{order_of(clustering_key)} {
    const auto add_key = [this](std::vector<column_definition>& parts, role is) {
        for (std::size_t position = 0; column_definition & part : parts) {
            part.is = is;
            part.position = position++;
            columns_.push_back(std::move(part));
        }
    };
    add_key(partition_key, role::partition_key);
    add_key(clustering_key, role::clustering);
}

const column_definition* table::find_column(std::string_view name) const noexcept {
    const auto found = std::ranges::find(columns_, name, &column_definition::name);
    return found == columns_.end() ? nullptr : &*found;
}

const column_definition& table::column(std::string_view name) const {
    const column_definition* found = find_column(name);
    if (!found) reject_invalid("Undefined column name {} in table {}.{}", name, keyspace_, name_);
    return *found;
}

void table::add_column(column_definition added) {
    added.is = role::regular;
    added.position = columns_.size() - partition_key_size_ - clustering_key_size_;
    const auto follows = [&](const column_definition& other) {
        return other.is == role::regular && other.name > added.name;
    };
    const auto place = std::ranges::find_if(columns_, follows);
    columns_.insert(place, std::move(added));
}

void table::put(const named_values& values) {
    key partition_key(partition_key_size_);
    key clustering_key(clustering_key_size_);
    for (const auto& [name, content] : values) {
        const column_definition& target = column(name);
        if (target.is == role::partition_key) partition_key[target.position] = content.value();
        if (target.is == role::clustering) clustering_key[target.position] = content.value();
    }
    row& written = data_.insert(partition_position::of(scheme_, partition_key), partition_key,
                                std::move(clustering_key));
    ++puts_;
    for (const auto& [name, content] : values) {
        const column_definition& target = column(name);
        if (target.is == role::regular) written.write(target.position, {content, puts_});
    }
}

key_order order_of(std::span<const column_definition> columns) {
    std::vector<key_order::part> parts;
    for (const column_definition& column : columns) parts.push_back({column.type, column.descending});
    return key_order{std::move(parts)};
}

void keyspace::require_modifiable() const {
    if (owned_by != owner::user) reject(errc::unauthorized, "{} keyspace is not user-modifiable.", name);
}

}  // namespace cql::server
