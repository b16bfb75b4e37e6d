#pragma once

#include <optional>
#include <string_view>

#include <cql/consistency.hpp>
#include <cql/detail/bytes.hpp>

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
};

void write_startup(detail::byte_buffer& out);
/// Asks for topology, status and schema events.
void write_register(detail::byte_buffer& out);
void write_prepare(detail::byte_buffer& out, protocol_version version, std::string_view text);
void write_query(detail::byte_buffer& out, protocol_version version, std::string_view text,
                 const query_parameters& parameters);
/// `metadata_id` is sent from v5 on.
void write_execute(detail::byte_buffer& out, protocol_version version, bytes_view id, bytes_view metadata_id,
                   const query_parameters& parameters);

}  // namespace cql::protocol
