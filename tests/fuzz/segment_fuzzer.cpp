// v5 segments. The first byte chooses the compression, and the second how the bytes are split. The rest is
// read as it is, and then as payloads that get right checksums, since no fuzzer would find its way past
// those.
#include "feed.hpp"
#include "fuzz.hpp"
#include "protocol/compression.hpp"
#include "protocol/segment.hpp"

using namespace cql::protocol;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2) return 0;
    const auto method = data[0] % 2 == 0 ? cql::compression::none : cql::compression::lz4;
    const cql::bytes_view input = std::as_bytes(std::span{data + 2, size - 2});

    // Each payload has two bytes before it: its size, with the top bit for self-contained.
    cql::detail::byte_buffer sealed;
    for (cql::detail::byte_reader in{input}; in.remaining() >= 2;) {
        const auto header = in.read<std::uint16_t>();
        const cql::bytes_view payload = in.take(std::min<std::size_t>(header & 0x7FFF, in.remaining()));
        encode_segment(sealed, format_for(method), {payload, header > 0x7FFF});
        try {
            cql::detail::byte_buffer out;
            decompress_lz4_block(payload, header, out);
        } catch (const cql::error& refusal) {
            fuzz::require(refusal.code() == cql::errc::malformed_message);
        }
    }
    for (const cql::bytes_view wire : {input, sealed.view()}) {
        fuzz::require(fuzz::feed(wire, method, true, 1 + data[1]) ==
                      fuzz::feed(wire, method, true, SIZE_MAX));
    }
    return 0;
}
