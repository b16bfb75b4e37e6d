#include "protocol/segment.hpp"

#include <array>

#include <libdeflate.h>

// Unlike the rest of the protocol, a segment's header and checksums are little-endian.
namespace cql::protocol {
namespace {

constexpr std::uint32_t self_contained_bit = 1U << 17;

constexpr auto crc24_table = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        std::uint32_t crc = byte << 16;
        for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x800000) != 0 ? 0x1974F0B : 0);
        table[byte] = crc;
    }
    return table;
}();

std::uint32_t header_checksum(std::uint32_t header) noexcept {
    std::uint32_t crc = 0x875060;
    for (int byte = 0; byte < 3; ++byte, header >>= 8) {
        crc = ((crc << 8) & 0xFFFFFF) ^ crc24_table[((crc >> 16) ^ header) & 0xFF];
    }
    return crc;
}

std::uint32_t payload_checksum(bytes_view payload) noexcept {
    constexpr std::uint32_t after_fixed_prefix = 0x44777ED3;  // The CRC-32 of FA 2D 55 CA.
    return libdeflate_crc32(after_fixed_prefix, payload.data(), payload.size());
}

unsigned char* raw(std::byte* at) noexcept { return reinterpret_cast<unsigned char*>(at); }
const unsigned char* raw(const std::byte* at) noexcept { return reinterpret_cast<const unsigned char*>(at); }

}  // namespace

std::optional<segment> decode_segment(bytes_view input) {
    if (input.size() < segment_header_size) return std::nullopt;
    const std::uint32_t header = boost::endian::load_little_u24(raw(input.data()));
    if (boost::endian::load_little_u24(raw(input.data() + 3)) != header_checksum(header)) {
        detail::throw_malformed("a segment's header does not match its checksum");
    }
    const std::size_t size = header & max_segment_payload;
    if (input.size() < segment_header_size + size + segment_trailer_size) return std::nullopt;

    const bytes_view payload = input.subspan(segment_header_size, size);
    if (boost::endian::load_little_u32(raw(payload.data() + size)) != payload_checksum(payload)) {
        detail::throw_malformed("a segment's payload does not match its checksum");
    }
    return segment{payload, (header & self_contained_bit) != 0};
}

void seal_segment(detail::byte_buffer& out, std::size_t start, bool self_contained) {
    const bytes_view payload = out.view().subspan(start + segment_header_size);
    const std::uint32_t header =
        static_cast<std::uint32_t>(payload.size()) | (self_contained ? self_contained_bit : 0);
    const std::uint32_t checksum = payload_checksum(payload);
    boost::endian::store_little_u24(raw(out.data() + start), header);
    boost::endian::store_little_u24(raw(out.data() + start + 3), header_checksum(header));
    boost::endian::store_little_u32(raw(out.extend(segment_trailer_size)), checksum);
}

void encode_segment(detail::byte_buffer& out, const segment& content) {
    const std::size_t start = out.size();
    out.make_room(content.encoded_size());
    out.extend(segment_header_size);
    out.append(content.payload);
    seal_segment(out, start, content.self_contained);
}

}  // namespace cql::protocol
