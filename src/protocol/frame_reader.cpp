#include "protocol/frame_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "protocol/compression.hpp"
#include "protocol/segment.hpp"

namespace cql::protocol {
namespace {

/// The input buffer starts small, and doubles up to the larger size when reads fill it.
constexpr std::size_t smallest_read = std::size_t{4} << 10;
constexpr std::size_t largest_input = std::size_t{256} << 10;
/// A bare frame of this size that has not fully arrived is read straight into a block of its own.
constexpr std::size_t large_frame = std::size_t{32} << 10;
/// How much is allocated on the word of a length field alone.
constexpr std::size_t trusted_size = std::size_t{1} << 20;

/// The size of the frame whose header is at the front of `input`.
std::size_t frame_size(bytes_view input) {
    const std::size_t body = detail::load_big_endian<std::uint32_t>(input.data() + 5);
    if (body > max_body_size) [[unlikely]] {
        detail::throw_malformed(
            fmt::format("a frame claims {} bytes, and the limit is {}", body, max_body_size));
    }
    return frame_header_size + body;
}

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

    if (reads_into_large()) {
        large_.make_room(1);
        return large_.spare().first(std::min(large_.spare().size(), large_size_ - large_.size()));
    }
    const bool grow = was_filled && input_.capacity() < largest_input;
    input_.make_room(std::max(smallest_read, grow ? input_.spare().size() + 1 : 0));
    return input_.spare();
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
    if (size >= large_frame) {
        start_large(input);
        consumed_ += input.size();
    }
    return std::nullopt;
}

std::optional<frame> frame_reader::next_segmented() {
    while (segment_rest_.empty()) {
        bytes_view input = unread();
        const std::optional<segment> found = take_segment(input, format_for(compression_), decompressed_);
        if (!found) return std::nullopt;
        consumed_ = input_.size() - input.size();
        if (found->self_contained) {
            if (large_size_ != 0) detail::throw_malformed("a segment interrupts a large frame");
            segment_rest_ = found->payload;
            continue;
        }
        if (large_size_ != 0) {
            large_.append(found->payload);
        } else if (found->payload.size() >= frame_header_size) {
            start_large(found->payload);
        } else {
            detail::throw_malformed("the first segment of a large frame lacks its header");
        }
        if (large_.size() > large_size_) detail::throw_malformed("a segment goes on past its frame");
        if (auto whole = finish_large()) return whole;
    }
    if (segment_rest_.size() < frame_header_size || frame_size(segment_rest_) > segment_rest_.size()) {
        detail::throw_malformed("a self-contained segment ends inside a frame");
    }
    const bytes_view whole = segment_rest_.first(frame_size(segment_rest_));
    segment_rest_ = segment_rest_.subspan(whole.size());
    return to_frame(whole);
}

void frame_reader::start_large(bytes_view first_part) {
    large_size_ = frame_size(first_part);
    large_ = {};
    large_.make_room(std::min(large_size_, trusted_size));
    large_.append(first_part);
}

std::optional<frame> frame_reader::finish_large() {
    if (large_.size() < large_size_) return std::nullopt;
    large_size_ = 0;
    frame whole = to_frame(large_.view());
    whole.storage = &large_;
    return whole;
}

}  // namespace cql::protocol
