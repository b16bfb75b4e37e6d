#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <cql/column.hpp>
#include <cql/schema_change.hpp>

#include "server/language/ast.hpp"
#include "server/storage/database.hpp"

namespace cql::server {

class trace;

/// What a request sent for the markers, in their order.
using bound_values = std::span<const detail::cell>;

/// The circumstances of one run of a statement.
struct execution {
    std::size_t coordinator = 0;
    cql::consistency consistency = cql::consistency::one;
    cql::consistency serial_consistency = cql::consistency::serial;
    bound_values values;
    std::optional<std::int64_t> timestamp;  ///< The client's, for a write that names none itself.
    std::size_t page_size = 0;              ///< 0 for everything in one page.
    std::optional<bytes_view> paging_state;
    std::chrono::system_clock::time_point now;
    std::optional<std::int64_t> now_in_seconds;  ///< Stands for `now` where values expire.
    std::chrono::microseconds backdated_by{};    ///< Of the timestamps that the server gives.
    server::trace* trace = nullptr;
    std::vector<std::string>* warnings = nullptr;  ///< Where to leave any for the client.

    [[nodiscard]] std::chrono::system_clock::time_point write_time() const noexcept {
        return now - backdated_by;
    }
    /// The time by which values expire.
    [[nodiscard]] std::int64_t seconds() const noexcept {
        return now_in_seconds.value_or(
            std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count());
    }
    void warn(std::string_view warning) const {
        if (warnings) warnings->emplace_back(warning);
    }
};

struct page {
    std::size_t rows = 0;
    detail::byte_buffer cells;  ///< Row by row, as they go on the wire.
    std::optional<blob> paging_state;
    /// Of a conditional write, whose columns depend on its outcome. Otherwise the signature has them.
    std::vector<column> columns;
};

struct keyspace_choice {
    std::string name;
};

using answer = std::variant<std::monostate, page, keyspace_choice, schema_change>;

/// What a client is told when it prepares a statement.
struct signature {
    std::vector<column> markers;
    /// The marker of each partition key column; empty unless each has one.
    std::vector<std::uint16_t> key_markers;
    std::vector<column> results;
    /// The tables that it was checked against, each with its revision at the time.
    std::vector<std::pair<std::shared_ptr<const table>, std::uint64_t>> tables;
    bool uses_default_keyspace = false;

    /// Whether it must be compiled again.
    [[nodiscard]] bool is_stale() const noexcept {
        return std::ranges::any_of(tables,
                                   [](const auto& used) { return used.first->revision != used.second; });
    }
};

/// A statement that has been checked against the schema, to be run any number of times.
class plan {
public:
    virtual ~plan() = default;

    /// `call` has a value for each marker. Throws the `cql::error` to send, and has then changed nothing.
    virtual answer run(database& db, const execution& call) const = 0;
};

struct compiled_statement {
    server::signature signature;
    std::unique_ptr<const server::plan> plan;
};

using ast::batch_type;

struct batch_entry {
    const server::plan* plan;
    bound_values values;
};

}  // namespace cql::server
