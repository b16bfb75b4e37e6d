#pragma once

#include <string>
#include <string_view>

#include <cql/builder/names.hpp>
#include <cql/error.hpp>

#include "base/text.hpp"

namespace cql::detail {

/// Always in quotes, because each server and version has reserved words of its own.
[[nodiscard]] inline std::string identifier(std::string_view name) {
    if (name.empty()) throw error{errc::invalid_argument, "a name in a statement cannot be empty"};
    return quote_name(name);
}

[[nodiscard]] inline std::string full_identifier(const qualified_name& object) {
    return (object.keyspace.empty() ? "" : identifier(object.keyspace) + '.') + identifier(object.name);
}

}  // namespace cql::detail
