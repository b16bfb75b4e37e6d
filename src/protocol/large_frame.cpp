#include "protocol/large_frame.hpp"

#include <algorithm>

namespace cql::protocol {

large_frame::large_frame(const frame_header& header, bytes_view around, std::size_t gap,
                         detail::shared_bytes values, std::optional<segment_format> format)
    : values_{std::move(values)}, format_{format} {
    write_frame_start(own_, header);
    own_.write(static_cast<std::int32_t>(around.size() + values_.size()));
    own_.append(around);
    rest_ = {own_.view().first(frame_header_size + gap), values_.view(),
             own_.view().subspan(frame_header_size + gap)};
}

std::size_t large_frame::untaken() const noexcept {
    return rest_[0].size() + rest_[1].size() + rest_[2].size();
}

bytes_view large_frame::piece() {
    if (!piece_.empty()) return piece_;
    if (!format_) return piece_ = take(SIZE_MAX);

    segment_.truncate(0);
    segment_.extend(header_size(*format_));
    const std::size_t end = segment_.size() + std::min(untaken(), max_segment_payload);
    while (segment_.size() < end) segment_.append(take(end - segment_.size()));
    seal_segment(segment_, 0, *format_, false);
    return piece_ = segment_.view();
}

bytes_view large_frame::take(std::size_t most) noexcept {
    bytes_view& part = *std::ranges::find(rest_, false, &bytes_view::empty);
    const bytes_view taken = part.first(std::min(most, part.size()));
    part = part.subspan(taken.size());
    return taken;
}

}  // namespace cql::protocol
