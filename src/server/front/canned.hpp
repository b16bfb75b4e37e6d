#pragma once

#include <array>
#include <optional>

#include "server/engine/plan.hpp"

/// The mode for benchmarks, in which an EXECUTE costs a look-up and a copy, so that the client is the
/// bottleneck.
namespace cql::server {

/// The body of one RESULT, built once in each form that a client can ask for.
class canned_answers {
public:
    canned_answers(const answer& result, std::span<const column> columns);

    [[nodiscard]] bytes_view body(protocol_version version, bool skip_metadata) const noexcept {
        return (skip_metadata ? without_metadata_ : with_metadata_[place_of(version)]).view();
    }

private:
    static std::size_t place_of(protocol_version version) noexcept {
        return static_cast<std::size_t>(version) - static_cast<std::size_t>(protocol_version::v3);
    }

    std::array<detail::byte_buffer, 3> with_metadata_;
    detail::byte_buffer without_metadata_;
};

/// Creates and fills `bench.kv` and `bench.wide`.
void create_benchmark_tables(database& db);

/// What every EXECUTE of a statement is to get, or nothing if it is not on a table of the keyspace `bench`.
/// A write gets Void. A read gets, in one page, all the rows that its table has now.
[[nodiscard]] std::optional<canned_answers> can_answers(database& db, std::string_view text,
                                                        const signature& described);

}  // namespace cql::server
