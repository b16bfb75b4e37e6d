#pragma once

#include <optional>
#include <span>

#include <cql/wire.hpp>

#include "protocol/frame.hpp"

namespace cql::protocol {

/// Turns one direction of a connection into frames, however the bytes are split. Memory grows with the
/// bytes that have arrived, not with what a length field claims.
class frame_reader {
public:
    /// Where the next bytes go; never empty. Call it only once `next()` has run dry.
    [[nodiscard]] std::span<std::byte> space();
    /// Says how many bytes were put at the start of `space()`.
    void commit(std::size_t size);

    /// The next whole frame, valid until the next call of any member.
    /// Throws `errc::malformed_message`, after which the connection is of no use.
    [[nodiscard]] std::optional<frame> next();

    /// Bodies that are marked as compressed, and segments, are decompressed from now on.
    void set_compression(compression method) noexcept { compression_ = method; }
    /// Everything behind the frame that was returned last is in v5 segments.
    void start_segments() noexcept { segmented_ = true; }

private:
    std::optional<frame> next_bare();
    std::optional<frame> next_segmented();
    void decompress(frame& packed);
    void start_large(bytes_view first_part);
    std::optional<frame> finish_large();
    [[nodiscard]] bytes_view unread() const noexcept { return input_.view().subspan(consumed_); }
    [[nodiscard]] bool reads_into_large() const noexcept { return large_size_ != 0 && !segmented_; }

    detail::byte_buffer input_;
    std::size_t consumed_ = 0;
    bytes_view segment_rest_;           ///< Frames of the current segment that were not returned yet.
    detail::byte_buffer large_;         ///< A frame that is being put together, header included.
    std::size_t large_size_ = 0;        ///< Its full size; 0 when there is none.
    detail::byte_buffer decompressed_;  ///< The last body or segment that was compressed.
    bool segmented_ = false;
    compression compression_ = compression::none;
};

}  // namespace cql::protocol
