#pragma once

#include <concepts>

#include <cql/wire.hpp>

#include "protocol/frame.hpp"
#include "protocol/segment.hpp"

namespace cql::protocol {

/// Collects frames for one write to a connection.
class frame_writer {
public:
    /// Adds a frame whose body is what `write_body(buffer)` appends. That must not throw.
    void add(const frame_header& header, std::invocable<detail::byte_buffer&> auto&& write_body) {
        if (segmented_ && out_.size() == segment_start_) out_.extend(header_size(format()));
        const std::size_t start = out_.size();
        write_frame_start(out_, header);
        out_.write_sized([&] { write_body(out_); });
        if (!segmented_) {
            if (compression_ != compression::none) compress_frame(start);
        } else if (out_.size() - segment_start_ > header_size(format()) + max_segment_payload) {
            move_to_new_segments(start);
        }
    }

    /// For frames added from now on, where it pays. Set it before `start_segments`.
    void set_compression(compression method) noexcept { compression_ = method; }
    /// Frames added from now on go in v5 segments.
    void start_segments() noexcept;

    /// That of the segments that frames go in, if they do.
    [[nodiscard]] std::optional<segment_format> segments() const noexcept {
        return segmented_ ? std::optional{format()} : std::nullopt;
    }
    [[nodiscard]] bool compresses_frames() const noexcept {
        return !segmented_ && compression_ != compression::none;
    }

    [[nodiscard]] std::size_t size() const noexcept { return out_.size(); }

    /// The bytes to send, valid until `clear()`, which must be the next call.
    [[nodiscard]] bytes_view finish();
    void clear() noexcept;

private:
    [[nodiscard]] segment_format format() const noexcept { return format_for(compression_); }
    void compress_frame(std::size_t frame_start);
    void move_to_new_segments(std::size_t frame_start);

    detail::byte_buffer out_;
    std::size_t segment_start_ = 0;  ///< Of the open segment; the end of `out_` if none is open.
    bool segmented_ = false;
    compression compression_ = compression::none;
};

}  // namespace cql::protocol
