#pragma once

#include <optional>
#include <string_view>

#include <cql/consistency.hpp>
#include <cql/detail/bytes.hpp>

#include "protocol/extensions.hpp"

/// The bodies of what a client sends.
namespace cql::protocol {

struct query_parameters {
    cql::consistency consistency = cql::consistency::one;
    cql::consistency serial_consistency = cql::consistency::serial;
    std::uint16_t value_count = 0;
    bool skip_metadata = false;
    std::int32_t page_size = 0;  ///< 0 turns paging off.
    bytes_view values;           ///< Each with its length.
    bytes_view paging_state;
    std::optional<std::int64_t> timestamp;  ///< Microseconds since 1970.
    std::string_view keyspace;              ///< This and the next need v5.
    std::optional<std::uint32_t> now_in_seconds;
};

void write_startup(detail::byte_buffer& out, compression method, const extensions& wanted);
/// Asks for topology, status and schema events.
void write_register(detail::byte_buffer& out);
/// A `keyspace` needs v5.
void write_prepare(detail::byte_buffer& out, protocol_version version, std::string_view text,
                   std::string_view keyspace);
void write_query(detail::byte_buffer& out, protocol_version version, std::string_view text,
                 const query_parameters& parameters);
/// `metadata_id` must be set, if only to nothing, on just those connections that have such ids.
/// Returns where in `out` the values start, as `write_parameters` does.
std::size_t write_execute(detail::byte_buffer& out, protocol_version version, bytes_view id,
                          std::optional<bytes_view> metadata_id, const query_parameters& parameters);

/// A BATCH is its start, each of its statements, and its parameters, which have no values or paging.
void write_batch_start(detail::byte_buffer& out, std::uint8_t type, std::uint16_t statements);
void write_batch_text(detail::byte_buffer& out, std::string_view text);
void write_batch_prepared(detail::byte_buffer& out, bytes_view id, std::uint16_t value_count,
                          bytes_view values);
std::size_t write_parameters(detail::byte_buffer& out, protocol_version version,
                             const query_parameters& parameters);

}  // namespace cql::protocol
