#pragma once

#include <array>
#include <optional>

#include <cql/detail/shared_bytes.hpp>

#include "protocol/frame.hpp"
#include "protocol/segment.hpp"

namespace cql::protocol {

/// A frame that goes out piece by piece as the network takes it, so that its values are never copied whole.
class large_frame {
public:
    /// Below this the extra writes cost more than a copy.
    static constexpr std::size_t smallest_values = std::size_t{256} << 10;

    /// Its body is `around` with `values` put in at `gap`. With a `format` it goes in v5 segments.
    large_frame(const frame_header& header, bytes_view around, std::size_t gap, detail::shared_bytes values,
                std::optional<segment_format> format);
    large_frame(const large_frame&) = delete;
    large_frame& operator=(const large_frame&) = delete;

    /// About how many of its bytes are not sent yet; 0 only once all are.
    [[nodiscard]] std::size_t remaining() const noexcept { return piece_.size() + untaken(); }
    /// The next bytes to send. Some must remain.
    [[nodiscard]] bytes_view piece();
    /// Says how many of those were sent.
    void advance(std::size_t sent) noexcept { piece_ = piece_.subspan(sent); }

private:
    [[nodiscard]] std::size_t untaken() const noexcept;
    [[nodiscard]] bytes_view take(std::size_t most) noexcept;

    detail::byte_buffer own_;  ///< All but the values.
    detail::shared_bytes values_;
    std::array<bytes_view, 3> rest_;  ///< Of what is before the values, of them, and of what is behind.
    std::optional<segment_format> format_;
    detail::byte_buffer segment_;
    bytes_view piece_;
};

}  // namespace cql::protocol
