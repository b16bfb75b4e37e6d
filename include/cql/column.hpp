#pragma once

#include <string>

#include <cql/type.hpp>

namespace cql {

/// A column of a result, or a marker of a prepared statement.
struct column {
    std::string keyspace;
    std::string table;
    std::string name;
    cql::type type = type_id::blob;

    friend bool operator==(const column&, const column&) = default;
};

}  // namespace cql
