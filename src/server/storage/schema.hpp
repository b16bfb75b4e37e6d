#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/storage/store.hpp"

namespace cql::server {

struct column_definition {
    enum class role : std::uint8_t { partition_key, clustering, regular };

    std::string name;
    cql::type type = type_id::blob;
    std::string declared_type;  ///< As the schema tables spell it, with `frozen`.
    bool multi_cell = false;    ///< A collection that is not frozen, which is null when it is empty.
    role is = role::regular;
    std::size_t position = 0;  ///< Its place in its key; for a regular column, its slot in a `row`.
    bool descending = false;
};

/// A table's definition and its rows. A reference to a column is valid until the next `add_column`.
class table {
public:
    using named_values = std::vector<std::pair<std::string_view, value>>;
    /// Fills in the rows as the node with the given index sees them.
    using row_source = std::function<void(table& empty, std::size_t node)>;

    /// The key columns' `is` and `position` are set here.
    table(std::string keyspace, std::string name, uuid id, partitioner scheme,
          std::vector<column_definition> partition_key, std::vector<column_definition> clustering_key);

    [[nodiscard]] const std::string& keyspace() const noexcept { return keyspace_; }
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const uuid& id() const noexcept { return id_; }
    [[nodiscard]] partitioner scheme() const noexcept { return scheme_; }

    /// In the order of `SELECT *`: the primary key, and then the rest by name.
    [[nodiscard]] std::span<const column_definition> columns() const noexcept { return columns_; }
    [[nodiscard]] std::span<const column_definition> partition_key() const noexcept {
        return columns().first(partition_key_size_);
    }
    [[nodiscard]] std::span<const column_definition> clustering_key() const noexcept {
        return columns().subspan(partition_key_size_, clustering_key_size_);
    }
    [[nodiscard]] const column_definition* find_column(std::string_view name) const noexcept;
    /// Throws `errc::invalid_query` if there is none.
    [[nodiscard]] const column_definition& column(std::string_view name) const;
    /// Adds a regular column, whose name must be new.
    void add_column(column_definition added);

    [[nodiscard]] store& data() noexcept { return data_; }
    /// Sets columns of one row, whatever they held. For the server's own tables: nothing is checked.
    void put(const named_values& values);

    /// Its options, by their column in `system_schema.tables`.
    std::map<std::string, blob, std::less<>> options;
    /// If set, `data()` stays empty, and the rows are made for each read.
    row_source source;
    /// Grows with each change after which the statements on it must be compiled again, its end included.
    std::uint64_t revision = 0;

private:
    std::string keyspace_;
    std::string name_;
    uuid id_;
    partitioner scheme_;
    std::size_t partition_key_size_;
    std::size_t clustering_key_size_;
    store data_;
    std::vector<column_definition> columns_;
    std::int64_t puts_ = 0;
};

/// The order of the values of `columns`.
[[nodiscard]] key_order order_of(std::span<const column_definition> columns);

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

    /// Throws `errc::unauthorized` unless clients may change it.
    void require_modifiable() const;
};

}  // namespace cql::server
