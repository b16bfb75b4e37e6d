#include "protocol/compression.hpp"

#include <memory>

#include <lz4.h>
#include <snappy.h>

#include "base/text.hpp"
#include "protocol/constants.hpp"

namespace cql::protocol {
namespace {

using detail::byte_buffer;

/// Less than this shares a packet with its neighbours anyway, and costs more to compress than to send.
constexpr std::size_t smallest_worthwhile = 512;

/// The most that one byte can stand for in each format.
constexpr std::size_t max_lz4_ratio = 255;
constexpr std::size_t max_snappy_ratio = 22;

char* chars(std::byte* at) noexcept { return reinterpret_cast<char*>(at); }
const char* chars(const std::byte* at) noexcept { return reinterpret_cast<const char*>(at); }

/// `compress(plain, packed)` appends to `packed`.
bool replace_if_smaller(byte_buffer& out, std::size_t start, const auto& compress) {
    const std::string_view plain = detail::as_text(out.view().subspan(start));
    if (plain.size() < smallest_worthwhile || plain.size() > max_body_size) return false;
    byte_buffer packed;
    compress(plain, packed);
    if (packed.size() >= plain.size()) return false;
    out.truncate(start);
    out.append(packed.view());
    return true;
}

void append_lz4(std::string_view plain, byte_buffer& packed) {
    const int size = static_cast<int>(plain.size());
    const int bound = LZ4_compressBound(size);
    packed.make_room(bound);
    packed.extend(
        LZ4_compress_default(std::to_address(plain.begin()), chars(packed.spare().data()), size, bound));
}

void append_snappy(std::string_view plain, byte_buffer& packed) {
    std::size_t size = 0;
    packed.make_room(snappy::MaxCompressedLength(plain.size()));
    snappy::RawCompress(plain.data(), plain.size(), chars(packed.spare().data()), &size);
    packed.extend(size);
}

char* claim_room(byte_buffer& out, std::size_t size, std::size_t largest_possible) {
    if (size > largest_possible || size > max_body_size)
        detail::throw_malformed("it claims to decompress to more than it can");
    out.make_room(size + 1);  // Never a null pointer, even for no bytes.
    return chars(out.extend(size));
}

[[noreturn]] void throw_damaged() { detail::throw_malformed("it cannot be decompressed"); }

}  // namespace

std::string_view compression_name(compression method) noexcept {
    if (method == compression::none) return "none";
    return method == compression::lz4 ? "lz4" : "snappy";
}

std::optional<compression> compression_named(std::string_view name) noexcept {
    for (const compression method : {compression::none, compression::lz4, compression::snappy}) {
        if (detail::equals_ignoring_case(name, compression_name(method))) return method;
    }
    return std::nullopt;
}

bool compress_lz4_block(byte_buffer& out, std::size_t start) {
    return replace_if_smaller(out, start, append_lz4);
}

bool compress_body(compression method, byte_buffer& out, std::size_t start) {
    if (method == compression::snappy) return replace_if_smaller(out, start, append_snappy);
    return replace_if_smaller(out, start, [](std::string_view plain, byte_buffer& packed) {
        packed.write(static_cast<std::uint32_t>(plain.size()));
        append_lz4(plain, packed);
    });
}

void decompress_lz4_block(bytes_view block, std::size_t size, byte_buffer& out) {
    char* const target = claim_room(out, size, block.size() * max_lz4_ratio);
    const int wanted = static_cast<int>(size);
    if (size != 0 &&
        LZ4_decompress_safe(chars(block.data()), target, static_cast<int>(block.size()), wanted) != wanted) {
        throw_damaged();
    }
}

void decompress_body(compression method, bytes_view body, byte_buffer& out) {
    if (method == compression::lz4) {
        detail::byte_reader in{body};
        const std::size_t size = in.read<std::uint32_t>();
        return decompress_lz4_block(in.rest(), size, out);
    }
    const std::string_view packed = detail::as_text(body);
    std::size_t size = 0;
    if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) ||
        !snappy::RawUncompress(packed.data(), packed.size(),
                               claim_room(out, size, packed.size() * max_snappy_ratio))) {
        throw_damaged();
    }
}

}  // namespace cql::protocol
