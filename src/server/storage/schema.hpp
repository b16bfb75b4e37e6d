#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/storage/store.hpp"
#include "server/storage/tablets.hpp"

namespace cql::server {

/// It holds no data: it only decides which queries need no ALLOW FILTERING.
struct table_index {
    enum class part : std::uint8_t { simple, keys, values, entries, full };

    std::string column;
    part of = part::simple;
    std::string storage_attached_as;  ///< The class name it was made with; empty for a legacy index.

    [[nodiscard]] bool is_storage_attached() const noexcept { return !storage_attached_as.empty(); }
    /// Such as `keys(tags)`.
    [[nodiscard]] std::string target() const;
};

/// A table's definition and its rows. A reference to a column is valid until its columns change.
class table {
public:
    using named_values = std::vector<std::pair<std::string_view, value>>;
    /// Fills in the rows as the node with the given index sees them.
    using row_source = std::function<void(table& empty, std::size_t node)>;

    /// The key columns' `is` and `position` are set here.
    table(std::string keyspace, std::string name, uuid id, partitioner scheme,
          std::vector<table_column> partition_key, std::vector<table_column> clustering_key);

    [[nodiscard]] const std::string& keyspace() const noexcept { return keyspace_; }
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const uuid& id() const noexcept { return id_; }
    [[nodiscard]] partitioner scheme() const noexcept { return scheme_; }

    /// In the order of `SELECT *`: the primary key, the static columns by name, and the rest by name.
    [[nodiscard]] std::span<const table_column> columns() const noexcept { return columns_; }
    [[nodiscard]] std::span<const table_column> partition_key() const noexcept {
        return columns().first(partition_key_size_);
    }
    [[nodiscard]] std::span<const table_column> clustering_key() const noexcept {
        return columns().subspan(partition_key_size_, clustering_key_size_);
    }
    [[nodiscard]] const table_column* find_column(std::string_view name) const noexcept;
    /// Throws `errc::invalid_query` if there is none.
    [[nodiscard]] const table_column& column(std::string_view name) const;
    /// Those that were dropped, even if they were added again, by name.
    [[nodiscard]] const auto& dropped_columns() const noexcept { return dropped_; }
    /// Whether it was made for counters.
    [[nodiscard]] bool has_counters() const noexcept { return has_counters_; }

    /// These check nothing. A column that is added or dropped must be static or regular.
    void add_column(table_column added);
    void drop_column(std::string_view name, std::int64_t timestamp);
    void rename_column(std::string_view from, std::string to);
    /// Takes on the new form of a user type, and says whether any column has it.
    bool update(const type& user_type);

    [[nodiscard]] store& data() noexcept { return data_; }
    [[nodiscard]] const store& data() const noexcept { return data_; }
    /// Sets columns of one row, whatever they held. For the server's own tables: nothing is checked.
    void put(const named_values& values);

    /// Its options, by their column in `system_schema.tables`.
    std::map<std::string, blob, std::less<>> options;
    std::map<std::string, table_index, std::less<>> indexes;
    tablet_list tablets;
    /// If set, it makes the rows anew for each read.
    row_source source;
    /// Grows with each change after which the statements on it must be compiled again, its end included.
    std::uint64_t revision = 0;

private:
    /// Where a static or regular column of that name is, or would be.
    [[nodiscard]] std::vector<table_column>::const_iterator place_of(table_column::role kind,
                                                                     std::string_view name) const noexcept;

    std::string keyspace_;
    std::string name_;
    uuid id_;
    partitioner scheme_;
    std::size_t partition_key_size_;
    std::size_t clustering_key_size_;
    store data_;
    std::vector<table_column> columns_;
    std::map<std::string, table_column, std::less<>> dropped_;
    std::size_t slots_used_ = 0;
    bool has_counters_ = false;
    std::int64_t puts_ = 0;
};

struct user_type {
    cql::type type;
    std::vector<bool> unfrozen_fields;  ///< Collections that were declared without `frozen`.

    [[nodiscard]] std::vector<std::string> spell_fields() const;
};

/// As in `system_schema.keyspaces`.
using replication_settings = std::map<std::string, std::string>;

namespace strategy {
inline constexpr std::string_view package = "org.apache.cassandra.locator.";
inline constexpr std::string_view simple = "org.apache.cassandra.locator.SimpleStrategy";
inline constexpr std::string_view network_topology = "org.apache.cassandra.locator.NetworkTopologyStrategy";
inline constexpr std::string_view local = "org.apache.cassandra.locator.LocalStrategy";
}  // namespace strategy

struct keyspace {
    enum class owner : std::uint8_t {
        user,
        system,
        system_virtual,  ///< Not listed in `system_schema`.
    };

    std::string name;
    replication_settings replication;
    bool durable_writes = true;
    owner owned_by = owner::user;
    std::map<std::string, std::shared_ptr<table>, std::less<>> tables;
    std::map<std::string, user_type, std::less<>> types;
    std::size_t tablets_per_table = 0;  ///< For a new table; 0 if the ring places its data.

    /// Throws `errc::unauthorized` unless clients may change it.
    void require_modifiable() const;
    /// The table that has an index of that name, or null.
    [[nodiscard]] table* find_indexed(std::string_view index) const noexcept;
};

}  // namespace cql::server
