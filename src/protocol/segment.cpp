#include "protocol/segment.hpp"

#include <array>

#include <libdeflate.h>

#include "protocol/compression.hpp"

// Unlike the rest of the protocol, a segment's header and checksums are little-endian.
namespace cql::protocol {
namespace {

constexpr int size_bits = 17;
constexpr std::size_t header_checksum_size = 3;
constexpr std::size_t trailer_size = 4;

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
    return libdeflate_crc32(after_fixed_prefix, payload.data(), payload.size());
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

std::optional<segment> take_segment(bytes_view& input, segment_format format, detail::byte_buffer& scratch) {
    if (input.size() < header_size(format)) return std::nullopt;
    detail::byte_reader in{input};
    const bytes_view header = in.take(header_size(format) - header_checksum_size);
    if (load_little_endian(in.take(header_checksum_size)) != header_checksum(header)) {
        detail::throw_malformed("a segment's header does not match its checksum");
    }
    const std::uint64_t fields = load_little_endian(header);
    const std::size_t size = fields & max_segment_payload;
    if (in.remaining() < size + trailer_size) return std::nullopt;

    segment found{in.take(size), (fields >> flag_position(format) & 1) != 0};
    if (load_little_endian(in.take(trailer_size)) != payload_checksum(found.payload)) {
        detail::throw_malformed("a segment's payload does not match its checksum");
    }
    if (const std::size_t full_size = fields >> size_bits & max_segment_payload;
        format == segment_format::lz4 && full_size != 0) {
        scratch.truncate(0);
        decompress_lz4_block(found.payload, full_size, scratch);
        found.payload = scratch.view();
    }
    input = in.rest();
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
    store_little_endian({out.extend(trailer_size), trailer_size}, checksum);
}

void encode_segment(detail::byte_buffer& out, segment_format format, const segment& content) {
    const std::size_t start = out.size();
    out.extend(header_size(format));
    out.append(content.payload);
    seal_segment(out, start, format, content.self_contained);
}

}  // namespace cql::protocol
