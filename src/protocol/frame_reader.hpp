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
    std::optional<frame> finish_large();
    void add_to_large(bytes_view piece);
    void start_piece();
    [[nodiscard]] bool finish_piece();
    [[nodiscard]] std::span<std::byte> space_in_large();
    [[nodiscard]] bytes_view unread() const noexcept { return input_.view().subspan(consumed_); }
    [[nodiscard]] bool reads_into_large() const noexcept {
        return segmented_ ? piece_end_ != 0 : large_size_ != 0;
    }

    detail::byte_buffer input_;
    std::size_t consumed_ = 0;
    bytes_view segment_rest_;           ///< Frames of the current segment that were not returned yet.
    detail::byte_buffer large_;         ///< A frame that is being put together, header included.
    std::size_t large_size_ = 0;        ///< Its full size; 0 when there is none.
    std::size_t piece_start_ = 0;       ///< Where in it the payload of a segment is being read to.
    std::size_t piece_end_ = 0;         ///< Behind that one's trailer; 0 when there is none.
    std::size_t proven_size_ = 0;       ///< Of the large frames that have arrived whole.
    bool expects_large_ = false;        ///< The last read ended one that no input buffer holds.
    detail::byte_buffer decompressed_;  ///< The last body or segment that was compressed.
    bool segmented_ = false;
    compression compression_ = compression::none;
};

}  // namespace cql::protocol
