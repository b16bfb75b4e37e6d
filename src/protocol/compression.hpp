#pragma once

#include <optional>
#include <string_view>

#include <cql/detail/bytes.hpp>
#include <cql/wire.hpp>

/// The compressed forms of a v3 or v4 body, and of a v5 segment's payload.
namespace cql::protocol {

/// As STARTUP and SUPPORTED spell it.
[[nodiscard]] std::string_view compression_name(compression method) noexcept;
/// In any letter case.
[[nodiscard]] std::optional<compression> compression_named(std::string_view name) noexcept;

/// Each replaces `out` from `start` on by its compressed form, unless that would gain too little. Says
/// whether it did.
bool compress_body(compression method, detail::byte_buffer& out, std::size_t start);
bool compress_lz4_block(detail::byte_buffer& out, std::size_t start);

/// Each appends to `out`, and throws `errc::malformed_message`. A size that the input could not have is
/// refused before anything is allocated.
void decompress_body(compression method, bytes_view body, detail::byte_buffer& out);
void decompress_lz4_block(bytes_view block, std::size_t size, detail::byte_buffer& out);

}  // namespace cql::protocol
