#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/type.hpp>
#include <cql/uuid.hpp>
#include <cql/value.hpp>

/// The schema, as `metadata` shows it. Names are exact: what CQL was given without quotes is in lower case.
namespace cql {

/// A type as the schema declares it.
struct declared_type {
    std::string text;  ///< Such as `frozen<list<address>>`.
    /// With its user types filled in. One that the driver does not know is a custom type named `text`.
    cql::type type = type_id::blob;
};

struct column_metadata {
    enum class role : std::uint8_t { partition_key, clustering_key, static_, regular };

    std::string name;
    declared_type declared;
    role kind = role::regular;
    bool descending = false;  ///< Of a clustering key.
};

struct index_metadata {
    std::string name;
    std::string kind;                            ///< `COMPOSITES`, `KEYS` or `CUSTOM`.
    std::map<std::string, std::string> options;  ///< Among them `target`, and a custom index's `class_name`.
};

/// What a materialized view has that a table has not.
struct view_definition {
    std::string base_table;
    std::string where_clause;
    bool includes_all_columns = false;
};

/// A table or a materialized view.
struct table_metadata {
    [[nodiscard]] std::span<const column_metadata> partition_key() const noexcept;
    [[nodiscard]] std::span<const column_metadata> clustering_key() const noexcept;
    /// Null if there is none.
    [[nodiscard]] const column_metadata* column(std::string_view column_name) const noexcept;

    std::string name;
    uuid id;
    /// The partition key in order, the clustering key in order, the static columns, and the rest.
    std::vector<column_metadata> columns;
    /// Whichever this server has, such as `comment`, `compaction` and `default_time_to_live`.
    std::map<std::string, value, std::less<>> options;
    std::vector<index_metadata> indexes;
    std::optional<view_definition> view;
};

struct user_type_metadata {
    struct field {
        std::string name;
        declared_type declared;
    };

    std::string name;
    std::vector<field> fields;
    cql::type type = type_id::blob;  ///< The whole of it, as `value::parse` needs it.
};

struct function_metadata {
    std::string name;
    std::vector<std::string> argument_names;
    std::vector<declared_type> argument_types;
    declared_type return_type;
    std::string language;
    std::string body;
    bool called_on_null_input = false;
};

struct aggregate_metadata {
    std::string name;
    std::vector<declared_type> argument_types;
    declared_type return_type;
    declared_type state_type;
    std::string state_function;
    std::string final_function;     ///< Empty if there is none.
    std::string initial_condition;  ///< A CQL literal; empty if there is none.
};

struct keyspace_metadata {
    /// Snapshots share the objects that did not change between them.
    template <class T>
    using by_name = std::map<std::string, std::shared_ptr<const T>, std::less<>>;
    template <class T>
    using overloads = std::multimap<std::string, std::shared_ptr<const T>, std::less<>>;

    std::string name;
    std::map<std::string, std::string> replication;
    bool durable_writes = true;
    bool uses_tablets = false;  ///< On ScyllaDB. The ring then does not say where its data is.
    by_name<table_metadata> tables;
    by_name<table_metadata> views;
    by_name<user_type_metadata> types;
    overloads<function_metadata> functions;
    overloads<aggregate_metadata> aggregates;
};

}  // namespace cql
