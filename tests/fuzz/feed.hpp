#pragma once

#include <algorithm>
#include <vector>

#include <cql/error.hpp>

#include "protocol/frame_reader.hpp"

namespace fuzz {

struct decoded {
    std::vector<cql::blob> bodies;
    bool refused = false;

    bool operator==(const decoded&) const = default;
};

/// What a reader makes of `wire` when it comes in pieces of at most `step` bytes.
inline decoded feed(cql::bytes_view wire, cql::compression method, bool segmented, std::size_t step) {
    cql::protocol::frame_reader reader;
    reader.set_compression(method);
    if (segmented) reader.start_segments();
    decoded found;
    try {
        while (!wire.empty()) {
            const std::span<std::byte> space = reader.space();
            const std::size_t size = std::min({space.size(), wire.size(), step});
            std::ranges::copy(wire.first(size), space.begin());
            reader.commit(size);
            wire = wire.subspan(size);
            while (const auto frame = reader.next())
                found.bodies.push_back(cql::detail::to_blob(frame->body));
        }
    } catch (const cql::error&) {
        found.refused = true;
    }
    return found;
}

}  // namespace fuzz
