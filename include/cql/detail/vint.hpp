#pragma once

#include <bit>
#include <cstdint>

#include <cql/detail/bytes.hpp>

/// The protocol's variable-length integers: the leading one bits of the first byte count the bytes that
/// follow, and the rest is big-endian. Signed ones are zigzagged first.
namespace cql::detail {

[[gnu::always_inline]] inline std::uint64_t read_unsigned_vint(byte_reader& in) {
    const auto first = in.read<std::uint8_t>();
    if (first < 0x80) return first;
    if (first < 0xC0) return (first & 0x3FU) << 8 | in.read<std::uint8_t>();
    const int extra = std::countl_one(first);
    std::uint64_t number = first & (0xFFU >> extra);
    const bytes_view rest = in.take(extra);
    if (extra >= 4) {  // As two words, which may overlap.
        number = number << 32 | load_big_endian<std::uint32_t>(rest.data());
        return number << (8 * (extra - 4)) | load_big_endian<std::uint32_t>(&rest[extra - 4]);
    }
    for (const std::byte each : rest) number = number << 8 | std::to_integer<std::uint64_t>(each);
    return number;
}

inline void write_unsigned_vint(byte_buffer& out, std::uint64_t number) {
    const int extra = number >> 56 != 0 ? 8 : (63 - std::countl_zero(number | 1)) / 7;
    std::byte* const first = out.extend(1 + extra);
    for (int i = extra; i >= 0; --i, number >>= 8) first[i] = static_cast<std::byte>(number);
    *first |= static_cast<std::byte>(0xFF00 >> extra);
}

[[gnu::always_inline]] inline std::int64_t read_vint(byte_reader& in) {
    const std::uint64_t zigzag = read_unsigned_vint(in);
    return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

inline void write_vint(byte_buffer& out, std::int64_t number) {
    write_unsigned_vint(out,
                        static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63));
}

}  // namespace cql::detail
