#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <cql/expected.hpp>
#include <cql/row.hpp>

#include "connection/connection.hpp"

namespace cql::detail {

struct system_query {
    std::string text;
    std::vector<std::string> values;
    bool may_be_missing = false;  ///< A table that the server does not have reads as empty.
};

using table_rows = std::vector<row>;

/// Runs the queries at once over one connection, each through all its pages. `done` is called once, later,
/// with each one's rows in the same order, or with the first failure. `timeout` is for each page.
void read_tables(connection& link, std::vector<system_query> queries, io::duration timeout,
                 std::function<void(expected<std::vector<table_rows>>)> done);

/// A column that may be null, or missing in this server's version of the table.
template <class T>
[[nodiscard]] std::optional<T> optional_column(const row& source, std::string_view name) {
    return source.has(name) ? source.get<std::optional<T>>(name) : std::nullopt;
}

}  // namespace cql::detail
