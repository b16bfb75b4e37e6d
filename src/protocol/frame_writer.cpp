#include "protocol/frame_writer.hpp"

#include <algorithm>

#include "protocol/compression.hpp"

namespace cql::protocol {

void frame_writer::start_segments() noexcept {
    segmented_ = true;
    segment_start_ = out_.size();
}

bytes_view frame_writer::finish() {
    if (segmented_ && out_.size() > segment_start_) seal_segment(out_, segment_start_, format(), true);
    return out_.view();
}

void frame_writer::clear() noexcept {
    // One large request must not pin its size for the connection's life.
    constexpr std::size_t kept_capacity = std::size_t{256} << 10;
    if (out_.capacity() > kept_capacity) out_ = {};
    out_.truncate(0);
    segment_start_ = 0;
}

void frame_writer::compress_frame(std::size_t frame_start) {
    const std::size_t body_start = frame_start + frame_header_size;
    if (!compress_body(compression_, out_, body_start)) return;
    out_.data()[frame_start + 1] |= std::byte{frame_flag::compressed};
    detail::store_big_endian(out_.data() + body_start - sizeof(std::int32_t),
                             static_cast<std::int32_t>(out_.size() - body_start));
}

/// The frame at the end of the buffer has overfilled the open segment.
void frame_writer::move_to_new_segments(std::size_t frame_start) {
    const detail::byte_buffer moved{out_.view().subspan(frame_start)};
    if (frame_start == segment_start_ + header_size(format())) {
        out_.truncate(segment_start_);
    } else {
        out_.truncate(frame_start);
        seal_segment(out_, segment_start_, format(), true);
    }

    if (moved.size() <= max_segment_payload) {
        segment_start_ = out_.size();
        out_.extend(header_size(format()));
        out_.append(moved.view());
        return;
    }
    for (bytes_view rest = moved.view(); !rest.empty();) {
        const bytes_view piece = rest.first(std::min(rest.size(), max_segment_payload));
        encode_segment(out_, format(), {piece, false});
        rest = rest.subspan(piece.size());
    }
    segment_start_ = out_.size();
}

}  // namespace cql::protocol
