#include "protocol/frame_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/compression.hpp"
#include "protocol/segment.hpp"

namespace cql::protocol {
namespace {

/// The input buffer starts small, and doubles up to the larger size when reads fill it.
constexpr std::size_t smallest_read = std::size_t{4} << 10;
constexpr std::size_t largest_input = std::size_t{256} << 10;
/// A bare frame of this size that has not fully arrived is read straight into a block of its own.
constexpr std::size_t smallest_large = std::size_t{32} << 10;
/// How much is allocated on the word of a length field alone.
constexpr std::size_t trusted_size = std::size_t{1} << 20;
/// And then how many times what has arrived.
constexpr std::size_t growth = 7;
/// A peer that has sent a frame of up to this size is believed when it claims as much again.
constexpr std::size_t largest_proven = std::size_t{16} << 20;
/// Room behind a large frame for the trailer and header that are read with its last segment.
constexpr std::size_t segment_slack = segment_trailer_size + header_size(segment_format::lz4);

/// The size of the frame whose header is at the front of `input`.
std::size_t frame_size(bytes_view input) {
    const std::size_t body = detail::load_big_endian<std::uint32_t>(input.data() + 5);
    if (body > max_body_size) [[unlikely]] {
        detail::throw_malformed(
            fmt::format("a frame claims {} bytes, and the limit is {}", body, max_body_size));
    }
    return frame_header_size + body;
}

[[noreturn]] void throw_past_frame() { detail::throw_malformed("a segment goes on past its frame"); }

frame to_frame(bytes_view whole) noexcept {
    return {{.version = std::to_integer<std::uint8_t>(whole[0]),
             .flags = std::to_integer<std::uint8_t>(whole[1]),
             .stream = detail::load_big_endian<stream_id>(whole.data() + 2),
             .opcode = static_cast<opcode>(whole[4])},
            whole.subspan(frame_header_size)};
}

}  // namespace

std::span<std::byte> frame_reader::space() {
    const bool was_filled = input_.spare().empty();
    input_.erase_front(std::exchange(consumed_, 0));
    if (large_size_ == 0) large_ = {};
    if (!segmented_) decompressed_ = {};

    if (reads_into_large()) return space_in_large();
    const bool grow = was_filled && input_.capacity() < largest_input;
    input_.make_room(std::max(smallest_read, grow ? input_.spare().size() + 1 : 0));
    // Large frames come in runs, and what is read here of the next one has to be copied.
    return std::exchange(expects_large_, false) ? input_.spare().first(smallest_read) : input_.spare();
}

/// With a segment comes the header of the next, so that each takes one read.
std::span<std::byte> frame_reader::space_in_large() {
    const std::size_t end = segmented_ ? piece_end_ + header_size(format_for(compression_)) : large_size_;
    if (large_.spare().empty())
        large_.make_room(std::min(large_size_ + segment_slack - large_.size(), growth * large_.size()));
    return large_.spare().first(std::min(large_.spare().size(), end - large_.size()));
}

void frame_reader::commit(std::size_t size) { (reads_into_large() ? large_ : input_).extend(size); }

std::optional<frame> frame_reader::next() {
    if (segmented_) return next_segmented();
    std::optional<frame> found = next_bare();
    if (compression_ != compression::none && found && (found->header.flags & frame_flag::compressed) != 0)
        decompress(*found);
    return found;
}

void frame_reader::decompress(frame& packed) {
    decompressed_ = {};
    decompress_body(compression_, packed.body, decompressed_);
    packed.header.flags &= static_cast<std::uint8_t>(~frame_flag::compressed);
    packed.body = decompressed_.view();
    packed.storage = &decompressed_;
}

std::optional<frame> frame_reader::next_bare() {
    if (large_size_ != 0) [[unlikely]]
        return finish_large();
    const bytes_view input = unread();
    if (input.size() < frame_header_size) return std::nullopt;
    const std::size_t size = frame_size(input);
    if (size <= input.size()) {
        consumed_ += size;
        return to_frame(input.first(size));
    }
    if (size >= smallest_large) {
        add_to_large(input);
        consumed_ += input.size();
    }
    return std::nullopt;
}

std::optional<frame> frame_reader::next_segmented() {
    while (segment_rest_.empty()) {
        if (piece_end_ != 0) {
            if (!finish_piece()) return std::nullopt;
            if (auto whole = finish_large()) return whole;
        }
        bytes_view input = unread();
        const std::optional<segment> found = take_segment(input, format_for(compression_), decompressed_);
        if (!found) {
            start_piece();
            return std::nullopt;
        }
        consumed_ = input_.size() - input.size();
        if (found->self_contained) {
            if (large_size_ != 0) detail::throw_malformed("a segment interrupts a large frame");
            segment_rest_ = found->payload;
            continue;
        }
        if (large_size_ == 0 && found->payload.size() < frame_header_size)
            detail::throw_malformed("the first segment of a large frame lacks its header");
        add_to_large(found->payload);
        if (auto whole = finish_large()) return whole;
    }
    if (segment_rest_.size() < frame_header_size || frame_size(segment_rest_) > segment_rest_.size()) {
        detail::throw_malformed("a self-contained segment ends inside a frame");
    }
    const bytes_view whole = segment_rest_.first(frame_size(segment_rest_));
    segment_rest_ = segment_rest_.subspan(whole.size());
    return to_frame(whole);
}

/// The first piece must hold the frame's header.
void frame_reader::add_to_large(bytes_view piece) {
    if (large_size_ == 0) {
        large_size_ = frame_size(piece);
        large_ = {};
        large_.make_room(
            std::min(large_size_ + segment_slack, std::max(trusted_size, proven_size_ + segment_slack)));
    }
    large_.append(piece);
}

/// Has the rest of the segment that has begun to arrive read to its place in a large frame, if it is part of
/// one.
void frame_reader::start_piece() {
    const segment_format format = format_for(compression_);
    const std::optional<segment_header> header = read_segment_header(unread(), format);
    if (!header || header->self_contained || header->full_size != 0) return;
    const bytes_view arrived = unread().subspan(header_size(format));
    if (large_size_ == 0 && std::min(arrived.size(), header->size) < frame_header_size) return;

    add_to_large(arrived);
    consumed_ = input_.size();
    piece_start_ = large_.size() - arrived.size();
    if (piece_start_ + header->size > large_size_) throw_past_frame();
    piece_end_ = piece_start_ + header->size + segment_trailer_size;
}

/// False until all of it has come. What came behind it goes back to the input.
bool frame_reader::finish_piece() {
    if (large_.size() < piece_end_) return false;
    const std::size_t end = std::exchange(piece_end_, 0);
    input_.append(large_.view().subspan(end));
    large_.truncate(piece_start_ + checked_payload(large_.view().first(end).subspan(piece_start_)).size());
    return true;
}

std::optional<frame> frame_reader::finish_large() {
    if (large_.size() < large_size_) return std::nullopt;
    if (large_.size() > large_size_) throw_past_frame();
    proven_size_ = std::clamp(std::exchange(large_size_, 0), proven_size_, largest_proven);
    expects_large_ = large_.size() >= largest_input;
    frame whole = to_frame(large_.view());
    whole.storage = &large_;
    return whole;
}

}  // namespace cql::protocol
