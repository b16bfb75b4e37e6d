#pragma once

#include <cstddef>
#include <optional>

#include <cql/detail/bytes.hpp>

/// Protocol v5's checksummed wrapper around frames.
namespace cql::protocol {

inline constexpr std::size_t segment_header_size = 6;
inline constexpr std::size_t segment_trailer_size = 4;
inline constexpr std::size_t max_segment_payload = (std::size_t{1} << 17) - 1;

struct segment {
    bytes_view payload;
    bool self_contained = false;  ///< It holds whole frames, not a piece of a large one.

    [[nodiscard]] std::size_t encoded_size() const noexcept {
        return segment_header_size + payload.size() + segment_trailer_size;
    }
};

/// The segment at the front of `input`, or nothing if more bytes are needed.
/// Throws `errc::malformed_message` if a checksum is wrong.
[[nodiscard]] std::optional<segment> decode_segment(bytes_view input);

/// Makes a segment of `out` from `start` on, where room for the header is followed by the payload.
void seal_segment(detail::byte_buffer& out, std::size_t start, bool self_contained);

/// Appends one segment.
void encode_segment(detail::byte_buffer& out, const segment& content);

}  // namespace cql::protocol
