#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "types/scalar_literal.hpp"

/// Statements as they were written, not yet checked against any schema. Unquoted names are in lower case.
namespace cql::server::ast {

/// In one statement. Each takes far more memory than its text does.
inline constexpr std::size_t max_terms = 1'000'000;

/// Of a table, user type or index.
struct qualified_name {
    std::string keyspace;  ///< Empty if it was left out.
    std::string name;
};

/// Such as `int`, `frozen<map<text, int>>` or `shop.address`.
struct type_name {
    qualified_name named;
    bool is_built_in = true;
    std::vector<type_name> parameters;
    std::size_t dimension = 0;  ///< Of a vector.
};

/// Anything that has a value.
struct term {
    enum class kind : std::uint8_t {
        null,
        constant,
        marker,
        list,  ///< Also a vector.
        set,   ///< Also `{}`, which may stand for an empty map.
        map,
        tuple,  ///< With one item, also a term in parentheses.
        user_type,
        call,
        hint,  ///< `(type) item`
        // Only in a selector:
        column,
        field,    ///< `item.name`
        element,  ///< `item[item]`
    };

    kind is = kind::null;
    detail::scalar_literal constant;
    std::string name;                 ///< Of a marker, if it has one, or a function, column or field.
    std::size_t marker = 0;           ///< How many markers come before this one.
    std::vector<term> items;          ///< A map's keys and values alternate.
    std::vector<std::string> fields;  ///< Of a user type's literal, one for each item.
    std::optional<type_name> hinted;
};

enum class comparison : std::uint8_t {
    equal,
    unequal,
    less,
    at_most,
    greater,
    at_least,
    in,  ///< Its term is a list or a marker.
    contains,
    contains_key,
};

/// A column, or one element or field of it.
struct column_part {
    std::string column;
    std::optional<term> element;
    std::optional<std::string> field;
};

/// One part of a WHERE clause.
struct relation {
    enum class subject : std::uint8_t { column, tuple, token };

    subject about = subject::column;
    std::vector<std::string> columns;
    std::optional<term> element;  ///< `column[element] = ...`
    comparison is = comparison::equal;
    term value;
};

struct ordering {
    std::string column;
    bool descending = false;
};

struct selector {
    term value;  ///< `count(*)` is a call without items.
    std::string alias;
};

struct select {
    qualified_name table;
    bool distinct = false;
    std::vector<selector> selectors;  ///< Empty for `*`.
    std::vector<relation> where;
    std::vector<ordering> order;
    std::optional<term> per_partition_limit;
    std::optional<term> limit;
    bool allow_filtering = false;
    bool has_timeout = false;  ///< ScyllaDB's USING TIMEOUT, which its drivers put on their own queries.
};

/// What follows USING.
struct write_options {
    std::optional<term> timestamp;
    std::optional<term> ttl;
};

/// One thing that a write does to a column.
struct operation {
    enum class kind : std::uint8_t { set, add, prepend, subtract, erase };

    column_part target;
    kind is = kind::set;
    term value;
};

/// One part of an IF clause.
struct condition {
    column_part subject;
    comparison is = comparison::equal;
    term value;
};

/// INSERT, UPDATE or DELETE. An INSERT has an operation for each of its columns, and no `where`.
struct write {
    enum class kind : std::uint8_t { insert, update, erase };

    kind is = kind::insert;
    qualified_name table;
    std::vector<operation> operations;
    std::vector<relation> where;
    write_options options;
    std::vector<condition> conditions;
    std::optional<bool> must_exist;  ///< IF EXISTS or IF NOT EXISTS.
};

/// The values are the protocol's.
enum class batch_type : std::uint8_t { logged, unlogged, counter };

struct batch {
    batch_type type = batch_type::logged;
    write_options options;
    std::vector<write> writes;
};

struct truncate {
    qualified_name target;
};

struct use {
    std::string keyspace;
};

/// What follows WITH, by name: a constant's text, or a map of such.
using property_map = std::map<std::string, std::string>;
using properties = std::map<std::string, std::variant<std::string, property_map>>;

struct create_keyspace {
    std::string name;
    bool if_not_exists = false;
    properties options;
};

struct alter_keyspace {
    std::string name;
    bool if_exists = false;
    properties options;
};

struct drop_keyspace {
    std::string name;
    bool if_exists = false;
};

/// Of a column, or of a user type's field.
struct declaration {
    std::string name;
    type_name type;
    bool is_static = false;
};

struct create_table {
    qualified_name target;
    bool if_not_exists = false;
    std::vector<declaration> columns;
    std::vector<std::string> partition_key;
    std::vector<std::string> clustering_key;
    std::vector<ordering> clustering_order;
    properties options;
};

/// What an ALTER of a table or user type does. Only one of the four is not empty.
struct alteration {
    qualified_name target;
    bool if_exists = false;  ///< Said of the target.
    bool lenient = false;    ///< IF EXISTS or IF NOT EXISTS, said of the columns or fields.
    std::vector<declaration> added;
    std::vector<std::string> dropped;
    std::vector<std::pair<std::string, std::string>> renamed;
    properties options;
};

struct alter_table : alteration {};
struct alter_type : alteration {};

struct create_type {
    qualified_name target;
    bool if_not_exists = false;
    std::vector<declaration> fields;
};

struct create_index {
    qualified_name target;  ///< The table.
    std::string name;       ///< Empty if it is to be made up.
    bool if_not_exists = false;
    std::string column;
    std::string part;            ///< `keys`, `values`, `entries`, `full`, or empty.
    std::string implementation;  ///< What follows USING.
};

struct removal {
    qualified_name target;
    bool if_exists = false;
};

struct drop_table : removal {};
struct drop_type : removal {};
struct drop_index : removal {};

struct describe {
    enum class kind : std::uint8_t {
        cluster,
        keyspaces,
        tables,
        types,
        schema,
        keyspace,
        table,
        type,
        index,
        any
    };

    kind is = kind::any;
    qualified_name target;
    bool with_system = false;  ///< FULL SCHEMA.
    bool alone = false;        ///< ONLY KEYSPACE.
};

using statement = std::variant<select, write, batch, truncate, use, describe, create_keyspace, alter_keyspace,
                               drop_keyspace, create_table, alter_table, drop_table, create_type, alter_type,
                               drop_type, create_index, drop_index>;

}  // namespace cql::server::ast
