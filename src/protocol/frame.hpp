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

/// One message, which v5 calls an envelope.
struct frame {
    frame_header header;
    bytes_view body;
    /// When the frame was decompressed, or was large enough to be read into a block of its own: that block,
    /// which holds `body`. Move from it to keep the body without a copy.
    detail::byte_buffer* storage = nullptr;
};

}  // namespace cql::protocol
