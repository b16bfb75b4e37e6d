#pragma once

#include <string>
#include <string_view>

namespace cql::detail {

/// What can be shown of a statement without showing any data.
struct statement_outline {
    std::string operation;  ///< In upper case; empty unless it is the first word of some statement.
    std::string keyspace;   ///< Empty unless the table's name has one.
    std::string table;
    std::string text;  ///< As `request_summary::text`.
};

[[nodiscard]] statement_outline outline(std::string_view cql);

}  // namespace cql::detail
