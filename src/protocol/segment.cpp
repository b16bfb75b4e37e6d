#include "protocol/segment.hpp"

#include <array>

#include "base/crc32.hpp"
#include "protocol/compression.hpp"

// Unlike the rest of the protocol, a segment's header and checksums are little-endian.
namespace cql::protocol {
namespace {

constexpr int size_bits = 17;
constexpr std::size_t header_checksum_size = 3;

/// A header is the payload's size, with LZ4 its size uncompressed (0 if it is stored as it is), and then a
/// flag.
constexpr int flag_position(segment_format format) noexcept {
    return format == segment_format::lz4 ? 2 * size_bits : size_bits;
}

constexpr auto crc24_table = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        std::uint32_t crc = byte << 16;
        for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x800000) != 0 ? 0x1974F0B : 0);
        table[byte] = crc;
    }
    return table;
}();

std::uint32_t header_checksum(bytes_view header) noexcept {
    std::uint32_t crc = 0x875060;
    for (const std::byte next : header)
        crc = ((crc << 8) & 0xFFFFFF) ^ crc24_table[(crc >> 16) ^ std::to_integer<std::uint32_t>(next)];
    return crc;
}

std::uint32_t payload_checksum(bytes_view payload) noexcept {
    constexpr std::uint32_t after_fixed_prefix = 0x44777ED3;  // The CRC-32 of FA 2D 55 CA.
    return detail::crc32(payload, after_fixed_prefix);
}

std::uint64_t load_little_endian(bytes_view bytes) noexcept {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        value |= std::to_integer<std::uint64_t>(bytes[i]) << (8 * i);
    return value;
}

void store_little_endian(std::span<std::byte> bytes, std::uint64_t value) noexcept {
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(value >> (8 * i));
}

}  // namespace

std::optional<segment_header> read_segment_header(bytes_view input, segment_format format) {
    if (input.size() < header_size(format)) return std::nullopt;
    const bytes_view header = input.first(header_size(format) - header_checksum_size);
    if (load_little_endian(input.subspan(header.size(), header_checksum_size)) != header_checksum(header))
        detail::throw_malformed("a segment's header does not match its checksum");
    const std::uint64_t fields = load_little_endian(header);
    return segment_header{
        .size = fields & max_segment_payload,
        .full_size = format == segment_format::lz4 ? fields >> size_bits & max_segment_payload : 0,
        .self_contained = (fields >> flag_position(format) & 1) != 0};
}

bytes_view checked_payload(bytes_view with_trailer) {
    const bytes_view payload = with_trailer.first(with_trailer.size() - segment_trailer_size);
    if (load_little_endian(with_trailer.last(segment_trailer_size)) != payload_checksum(payload))
        detail::throw_malformed("a segment's payload does not match its checksum");
    return payload;
}

std::optional<segment> take_segment(bytes_view& input, segment_format format, detail::byte_buffer& scratch) {
    const std::optional<segment_header> header = read_segment_header(input, format);
    if (!header) return std::nullopt;
    const bytes_view rest = input.subspan(header_size(format));
    if (rest.size() < header->size + segment_trailer_size) return std::nullopt;

    segment found{checked_payload(rest.first(header->size + segment_trailer_size)), header->self_contained};
    if (header->full_size != 0) {
        scratch.truncate(0);
        decompress_lz4_block(found.payload, header->full_size, scratch);
        found.payload = scratch.view();
    }
    input = rest.subspan(header->size + segment_trailer_size);
    return found;
}

void seal_segment(detail::byte_buffer& out, std::size_t start, segment_format format, bool self_contained) {
    const std::size_t payload_start = start + header_size(format);
    const std::uint64_t full_size = out.size() - payload_start;
    const bool compressed = format == segment_format::lz4 && compress_lz4_block(out, payload_start);
    const bytes_view payload = out.view().subspan(payload_start);

    const std::span header{out.data() + start, header_size(format) - header_checksum_size};
    store_little_endian(header, payload.size() | (compressed ? full_size << size_bits : 0) |
                                    std::uint64_t{self_contained} << flag_position(format));
    store_little_endian({header.data() + header.size(), header_checksum_size}, header_checksum(header));
    const std::uint32_t checksum = payload_checksum(payload);
    store_little_endian({out.extend(segment_trailer_size), segment_trailer_size}, checksum);
}

void encode_segment(detail::byte_buffer& out, segment_format format, const segment& content) {
    const std::size_t start = out.size();
    out.extend(header_size(format));
    out.append(content.payload);
    seal_segment(out, start, format, content.self_contained);
}

}  // namespace cql::protocol
