#pragma once

#include "server/language/ast.hpp"

/// The table options that have a syntax of their own. Each function gives its option as Cassandra shows it,
/// or throws `errc::config_error`.
namespace cql::server::tuning {

[[nodiscard]] ast::property_map caching(ast::property_map written);
[[nodiscard]] ast::property_map compaction(ast::property_map written);
[[nodiscard]] ast::property_map compression(ast::property_map written);
[[nodiscard]] std::string memtable(const std::string& written);
[[nodiscard]] std::string read_repair(const std::string& written);
/// Also for `additional_write_policy`.
[[nodiscard]] std::string speculative_retry(const std::string& written);

}  // namespace cql::server::tuning
