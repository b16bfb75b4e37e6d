#pragma once

#include <cstddef>
#include <cstdint>

/// The numbers of the native protocol.
namespace cql::protocol {

enum class opcode : std::uint8_t {
    error = 0x00,
    startup = 0x01,
    ready = 0x02,
    authenticate = 0x03,
    options = 0x05,
    supported = 0x06,
    query = 0x07,
    result = 0x08,
    prepare = 0x09,
    execute = 0x0A,
    register_events = 0x0B,
    event = 0x0C,
    batch = 0x0D,
    auth_challenge = 0x0E,
    auth_response = 0x0F,
    auth_success = 0x10,
};

enum class result_kind : std::int32_t {
    none = 1,
    rows = 2,
    set_keyspace = 3,
    prepared = 4,
    schema_change = 5
};

using stream_id = std::int16_t;
inline constexpr stream_id event_stream = -1;

/// Set in the version byte of what a server sends.
inline constexpr std::uint8_t response_bit = 0x80;
inline constexpr std::size_t frame_header_size = 9;
inline constexpr std::size_t max_body_size = std::size_t{256} << 20;

namespace frame_flag {
inline constexpr std::uint8_t compressed = 0x01;
inline constexpr std::uint8_t tracing = 0x02;
inline constexpr std::uint8_t custom_payload = 0x04;
inline constexpr std::uint8_t warning = 0x08;
}  // namespace frame_flag

namespace query_flag {
inline constexpr std::uint32_t values = 0x01;
inline constexpr std::uint32_t skip_metadata = 0x02;
inline constexpr std::uint32_t page_size = 0x04;
inline constexpr std::uint32_t paging_state = 0x08;
inline constexpr std::uint32_t serial_consistency = 0x10;
inline constexpr std::uint32_t timestamp = 0x20;
inline constexpr std::uint32_t named_values = 0x40;
inline constexpr std::uint32_t keyspace = 0x80;
inline constexpr std::uint32_t now_in_seconds = 0x100;
}  // namespace query_flag

namespace prepare_flag {
inline constexpr std::uint32_t keyspace = 0x01;
}  // namespace prepare_flag

namespace metadata_flag {
inline constexpr std::uint32_t global_table = 0x01;
inline constexpr std::uint32_t more_pages = 0x02;
inline constexpr std::uint32_t no_metadata = 0x04;
inline constexpr std::uint32_t metadata_changed = 0x08;
}  // namespace metadata_flag

}  // namespace cql::protocol
