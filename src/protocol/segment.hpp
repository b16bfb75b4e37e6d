#pragma once

#include <cstddef>
#include <optional>

#include <cql/detail/bytes.hpp>
#include <cql/wire.hpp>

/// Protocol v5's checksummed wrapper around frames.
namespace cql::protocol {

inline constexpr std::size_t max_segment_payload = (std::size_t{1} << 17) - 1;
inline constexpr std::size_t segment_trailer_size = 4;

/// Once LZ4 is agreed every segment has its longer header, whether or not its payload is compressed.
enum class segment_format : std::uint8_t { plain, lz4 };

[[nodiscard]] constexpr segment_format format_for(compression method) noexcept {
    return method == compression::lz4 ? segment_format::lz4 : segment_format::plain;
}

[[nodiscard]] constexpr std::size_t header_size(segment_format format) noexcept {
    return format == segment_format::lz4 ? 8 : 6;
}

struct segment {
    bytes_view payload;
    bool self_contained = false;  ///< It holds whole frames, not a piece of a large one.
};

struct segment_header {
    std::size_t size = 0;       ///< Of the payload on the wire.
    std::size_t full_size = 0;  ///< Of a compressed payload; 0 for any other.
    bool self_contained = false;
};

/// That at the front of `input`, or nothing if more bytes are needed. These two throw
/// `errc::malformed_message` if a checksum is wrong.
[[nodiscard]] std::optional<segment_header> read_segment_header(bytes_view input, segment_format format);
[[nodiscard]] bytes_view checked_payload(bytes_view with_trailer);

/// Takes the segment at the front of `input`, or nothing if more bytes are needed. A compressed payload ends
/// up in `scratch`. Throws `errc::malformed_message` if a checksum is wrong.
[[nodiscard]] std::optional<segment> take_segment(bytes_view& input, segment_format format,
                                                  detail::byte_buffer& scratch);

/// Makes a segment of `out` from `start` on, where room for the header is followed by the payload.
void seal_segment(detail::byte_buffer& out, std::size_t start, segment_format format, bool self_contained);

/// Appends one segment.
void encode_segment(detail::byte_buffer& out, segment_format format, const segment& content);

}  // namespace cql::protocol
