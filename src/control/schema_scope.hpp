#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <cql/schema_change.hpp>

#include "control/table_reader.hpp"

namespace cql::detail {

/// The tables of `system_schema`, in the order that they are read.
enum class schema_table : std::uint8_t {
    keyspaces,
    types,
    tables,
    views,
    columns,
    indexes,
    functions,
    aggregates,
    scylla_keyspaces
};
inline constexpr std::size_t schema_table_count = 9;

/// A part of the schema that is read, and replaced, as one.
struct schema_scope {
    using rows_by_table = std::array<std::span<const row>, schema_table_count>;

    [[nodiscard]] bool has(schema_table table) const noexcept {
        return (tables >> static_cast<int>(table) & 1U) != 0;
    }
    void add_queries(std::vector<system_query>& queries) const;
    /// Takes the answers to those queries from the front of `answers`.
    [[nodiscard]] rows_by_table take_rows(std::span<const table_rows>& answers) const;

    unsigned tables = 0;                  ///< A bit for each `schema_table`.
    std::optional<std::string> keyspace;  ///< Or all.
    std::optional<std::string> name;      ///< Of the object, or all.

    friend auto operator<=>(const schema_scope&, const schema_scope&) = default;
};

/// The parts of the schema that have to be read again.
class stale_schema {
public:
    [[nodiscard]] bool any() const noexcept { return everything_ || !scopes_.empty(); }
    [[nodiscard]] bool is_everything() const noexcept { return everything_; }
    void add_everything() noexcept { everything_ = true; }
    void add(const schema_change& change);

    /// Of keyspaces other than the `detailed` ones, if those are given, only the replication is read.
    [[nodiscard]] std::vector<schema_scope> scopes(const std::optional<std::vector<std::string>>& detailed,
                                                   bool on_scylla) const;

private:
    bool everything_ = false;
    std::set<schema_scope> scopes_;
};

}  // namespace cql::detail
