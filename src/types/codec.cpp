#include <fmt/core.h>

#include <cql/codec.hpp>

namespace cql::detail {

void throw_bad_value(const char* reason) { throw error{errc::bad_value, reason}; }

void throw_wrong_size(std::size_t found) {
    if (found == 0)
        throw_bad_value("it is empty (zero bytes), which is neither null nor a value; cql::row can tell");
    throw error{errc::bad_value, fmt::format("it has {} bytes, which no value of its type has", found)};
}

void throw_null(std::string (*name)()) {
    throw error{errc::null_value, fmt::format("it is null; use std::optional<{}>", name())};
}

}  // namespace cql::detail
