#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include <cql/error.hpp>

/// The server turns a request down by throwing the `cql::error` that its client is to get.
namespace cql::server {

/// An ERROR message, for a code that is sent by servers. The fields that only some codes have are unset.
[[nodiscard]] server_details rejection(errc code, std::string message);

[[noreturn]] void reject_formatted(errc code, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void reject(errc code, fmt::format_string<Args...> format, Args&&... args) {
    reject_formatted(code, format, fmt::make_format_args(args...));
}

/// For a request that parses, and that Cassandra would not run either.
template <class... Args>
[[noreturn]] void reject_invalid(fmt::format_string<Args...> format, Args&&... args) {
    reject_formatted(errc::invalid_query, format, fmt::make_format_args(args...));
}

/// Calls `work`. What the layers below the server throw about a value becomes an `errc::invalid_query`.
auto rejecting_bad_values(const auto& work) {
    try {
        return work();
    } catch (const error& problem) {
        if (problem.server()) throw;
        reject_invalid("{}", problem.what());
    }
}

/// For what Cassandra can do and this server cannot: an `errc::invalid_query` that names `feature`.
[[noreturn]] void not_implemented(std::string_view feature);

}  // namespace cql::server
