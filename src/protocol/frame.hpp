#pragma once

#include <cstdint>

#include <cql/detail/bytes.hpp>

#include "protocol/constants.hpp"

namespace cql::protocol {

struct frame_header {
    std::uint8_t version = 0;  ///< As on the wire: with `response_bit` when a server sends it.
    std::uint8_t flags = 0;
    stream_id stream = 0;
    protocol::opcode opcode = opcode::error;
};

/// Writes the header up to the size of the body.
inline void write_frame_start(detail::byte_buffer& out, const frame_header& header) {
    std::byte* const at = out.extend(frame_header_size - sizeof(std::int32_t));
    at[0] = std::byte{header.version};
    at[1] = std::byte{header.flags};
    detail::store_big_endian(at + 2, header.stream);
    at[4] = static_cast<std::byte>(header.opcode);
}

/// One message, which v5 calls an envelope.
struct frame {
    frame_header header;
    bytes_view body;
    /// When the frame was decompressed, or was large enough to be read into a block of its own: that block,
    /// which holds `body`. Move from it to keep the body without a copy.
    detail::byte_buffer* storage = nullptr;
};

}  // namespace cql::protocol
