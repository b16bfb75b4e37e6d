#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// Statements as they were written, not yet checked against any schema. Unquoted names are in lower case.
namespace cql::server::ast {

/// A literal or a bind marker.
struct term {
    enum class kind : std::uint8_t {
        null,
        boolean,
        integer,
        decimal,  ///< Also `nan`, `infinity` and `-infinity`.
        string,
        hex,
        uuid,
        duration,
        marker,
        list,
        set,  ///< Also `{}`, which may stand for an empty map.
        map,
    };

    kind is = kind::null;
    std::string text;         ///< A constant without its quoting, or the name of a marker that has one.
    std::size_t marker = 0;   ///< How many markers come before this one.
    std::vector<term> items;  ///< Of a collection. A map's keys and values alternate.
};

/// Such as `int` or `frozen<map<text, int>>`.
struct type_name {
    std::string name;
    std::vector<type_name> parameters;
};

struct table_name {
    std::string keyspace;  ///< Empty if it was left out.
    std::string name;
};

/// What follows WITH, by name.
using properties = std::map<std::string, term>;

struct use {
    std::string keyspace;
};

struct create_keyspace {
    std::string name;
    bool if_not_exists = false;
    properties options;
};

struct drop_keyspace {
    std::string name;
    bool if_exists = false;
};

struct column_declaration {
    std::string name;
    type_name type;
};

struct ordering {
    std::string column;
    bool descending = false;
};

struct create_table {
    table_name table;
    bool if_not_exists = false;
    std::vector<column_declaration> columns;
    std::vector<std::string> partition_key;
    std::vector<std::string> clustering_key;
    std::vector<ordering> clustering_order;
    properties options;
};

/// ALTER TABLE ... ADD.
struct add_columns {
    table_name table;
    bool if_exists = false;      ///< Said of the table.
    bool if_not_exists = false;  ///< Said of the columns.
    std::vector<column_declaration> columns;
};

struct drop_table {
    table_name table;
    bool if_exists = false;
};

struct insert {
    table_name table;
    std::vector<std::string> columns;
    std::vector<term> values;
    std::optional<term> timestamp;
};

struct selector {
    enum class kind : std::uint8_t { column, count, token, writetime };

    kind is = kind::column;
    std::vector<std::string> columns;  ///< The column, or the function's arguments.
    std::string alias;
};

/// One condition of a WHERE clause.
struct relation {
    enum class kind : std::uint8_t { equal, in, less, less_or_equal, greater, greater_or_equal };

    std::string column;
    kind is = kind::equal;
    term value;  ///< For `in`, a list or a marker.
};

struct select {
    table_name table;
    std::vector<selector> selectors;  ///< Empty for `*`.
    std::vector<relation> where;
    std::optional<term> limit;
    bool allow_filtering = false;
};

using statement =
    std::variant<use, create_keyspace, drop_keyspace, create_table, add_columns, drop_table, insert, select>;

}  // namespace cql::server::ast
