// Bare frames, plain or compressed. The first byte chooses the compression, and the second how the bytes are
// split.
#include "feed.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2) return 0;
    const auto method = static_cast<cql::compression>(data[0] % 3);
    const cql::bytes_view wire = std::as_bytes(std::span{data + 2, size - 2});
    fuzz::require(fuzz::feed(wire, method, false, 1 + data[1]) == fuzz::feed(wire, method, false, SIZE_MAX));
    return 0;
}
