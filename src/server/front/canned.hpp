#pragma once

#include <optional>

#include "server/engine/plan.hpp"

/// The mode for benchmarks, in which an EXECUTE costs a look-up and a copy, so that the client is the
/// bottleneck.
namespace cql::server {

/// The body of a RESULT, built once.
struct canned_answer {
    detail::byte_buffer with_metadata;
    detail::byte_buffer without_metadata;
};

/// Creates and fills `bench.kv` and `bench.wide`.
void create_benchmark_tables(database& db);

/// What every EXECUTE of `statement` is to get, or nothing if it is not on the benchmark's tables. A write
/// gets Void. A read gets, in one page, the rows that it finds with 42 for each of its bigint markers.
[[nodiscard]] std::optional<canned_answer> can_answer(database& db, const compiled_statement& statement);

}  // namespace cql::server
