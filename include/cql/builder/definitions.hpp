#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cql/builder/names.hpp>
#include <cql/type.hpp>

/// Statements that change the schema, as text for `session::execute`. CQL allows no markers in them, so each
/// name and option is quoted, and each type is parsed and written anew. What cannot be written throws
/// `errc::invalid_argument`.
namespace cql {

/// A type as a column declares it: `"map<text, int>"`, `"frozen<address>"`, a `type` or a `type_id`. Whatever
/// is nested in it is frozen, as CQL demands.
class column_type {
public:
    column_type(cql::type of, bool frozen = false) noexcept;
    column_type(type_id id) : type_{id} {}
    /// Any name that is no built-in type is taken for a user type.
    column_type(const detail::text_like auto& text) : column_type{parse(text)} {}

    [[nodiscard]] const cql::type& type() const noexcept { return type_; }
    /// Whether it is a collection or user type whose parts are written one by one.
    [[nodiscard]] bool is_multi_cell() const noexcept { return is_multi_cell_; }

private:
    static column_type parse(std::string_view text);

    cql::type type_;
    bool is_multi_cell_ = false;
};

/// As CQL spells it.
[[nodiscard]] std::string to_string(const column_type& declared);

using option_map = std::map<std::string, std::string>;

struct keyspace_definition {
    std::string name;
    /// Such as `{{"class", "NetworkTopologyStrategy"}, {"eu", "3"}}`.
    option_map replication;
    std::optional<bool> durable_writes{};
};

/// What is empty is left to the server.
struct table_options {
    std::optional<std::string> comment{};
    std::optional<std::chrono::seconds> default_ttl{};
    std::optional<std::chrono::seconds> gc_grace{};
    option_map compaction{};
    option_map compression{};
    option_map caching{};
    /// Any other option by its name, such as `{{"speculative_retry", "99p"}}`.
    option_map other{};
    std::map<std::string, option_map> other_maps{};
};

/// A column of a table, or a field of a user type.
struct column_definition {
    std::string name;
    column_type type;
};

struct clustering_definition {
    std::string name;
    column_type type;
    sort_order order = sort_order::ascending;
};

struct table_definition {
    qualified_name name;
    std::vector<column_definition> partition_key;
    std::vector<clustering_definition> clustering_key{};
    std::vector<column_definition> static_columns{};
    std::vector<column_definition> columns{};
    table_options options{};
};

struct type_definition {
    qualified_name name;
    std::vector<column_definition> fields;
};

/// What is indexed of a collection. `full` is for a frozen one.
enum class index_target : std::uint8_t { column, keys, values, entries, full };

struct index_definition {
    std::string name{};  ///< If empty, the server makes one up.
    qualified_name table;
    std::string column;
    index_target target = index_target::column;
    std::string custom_class{};  ///< Such as `StorageAttachedIndex`; empty for the server's default kind.
    option_map options{};
};

[[nodiscard]] std::string create_keyspace(const keyspace_definition& keyspace,
                                          std::optional<if_not_exists_t> guard = {});
/// Changes what is not empty in `keyspace`.
[[nodiscard]] std::string alter_keyspace(const keyspace_definition& keyspace);
[[nodiscard]] std::string drop_keyspace(std::string_view keyspace, std::optional<if_exists_t> guard = {});

[[nodiscard]] std::string create_table(const table_definition& table,
                                       std::optional<if_not_exists_t> guard = {});
[[nodiscard]] std::string alter_table(const qualified_name& table, const table_options& options);
/// All of them, or none.
[[nodiscard]] std::string add_columns(const qualified_name& table,
                                      const std::vector<column_definition>& columns,
                                      const std::vector<column_definition>& static_columns = {});
[[nodiscard]] std::string drop_column(const qualified_name& table, std::string_view column);
/// Only a column of the primary key can be renamed.
[[nodiscard]] std::string rename_column(const qualified_name& table, std::string_view from,
                                        std::string_view to);
[[nodiscard]] std::string truncate_table(const qualified_name& table);
[[nodiscard]] std::string drop_table(const qualified_name& table, std::optional<if_exists_t> guard = {});

[[nodiscard]] std::string create_type(const type_definition& user_type,
                                      std::optional<if_not_exists_t> guard = {});
[[nodiscard]] std::string add_field(const qualified_name& user_type, const column_definition& field);
[[nodiscard]] std::string rename_field(const qualified_name& user_type, std::string_view from,
                                       std::string_view to);
[[nodiscard]] std::string drop_type(const qualified_name& user_type, std::optional<if_exists_t> guard = {});

[[nodiscard]] std::string create_index(const index_definition& index,
                                       std::optional<if_not_exists_t> guard = {});
[[nodiscard]] std::string drop_index(const qualified_name& index, std::optional<if_exists_t> guard = {});

}  // namespace cql
