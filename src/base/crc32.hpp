#pragma once

#include <cstdint>

#include <isa-l/crc.h>

#include <cql/detail/bytes.hpp>

namespace cql::detail {

/// The CRC-32 of zlib. `so_far` is that of the bytes before these.
[[nodiscard]] inline std::uint32_t crc32(bytes_view bytes, std::uint32_t so_far = 0) noexcept {
    return crc32_gzip_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace cql::detail
