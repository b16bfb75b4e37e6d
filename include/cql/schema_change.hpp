#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cql {

/// A change of the schema, made by any client.
struct schema_change {
    enum class verb : std::uint8_t { created, updated, dropped };
    enum class object : std::uint8_t { keyspace, table, type, function, aggregate };

    verb change = verb::updated;
    object target = object::keyspace;
    std::string keyspace;
    std::string name;                         ///< Empty when the target is the keyspace.
    std::vector<std::string> argument_types;  ///< Of a function or aggregate.

    friend bool operator==(const schema_change&, const schema_change&) = default;
};

}  // namespace cql
