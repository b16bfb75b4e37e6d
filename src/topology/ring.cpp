#include "topology/ring.hpp"

#include <algorithm>
#include <bit>

namespace cql::detail {

ring::ring(std::span<const ring_member> members) {
    std::vector<std::pair<token, std::uint32_t>> owned;
    for (const ring_member& member : members) {
        const auto index = static_cast<std::uint32_t>(nodes_.size());
        nodes_.emplace_back(member.node).index = index;
        for (const token& position : member.tokens) owned.emplace_back(position, index);
    }
    std::ranges::sort(owned);
    for (const auto& [position, index] : owned) {
        ends_.push_back(position);
        owners_.push_back(index);
    }

    // About one token to a bucket.
    const int bucket_bits = std::max(1, static_cast<int>(std::bit_width(ends_.size())));
    bucket_shift_ = 64 - bucket_bits;
    first_range_.resize((std::size_t{1} << bucket_bits) + 1);
    std::uint32_t range = 0;
    for (std::size_t bucket = 0; bucket < first_range_.size(); ++bucket) {
        while (range < ends_.size() && ends_[range].prefix() >> bucket_shift_ < bucket) ++range;
        first_range_[bucket] = range;
    }
}

std::size_t ring::range_of(const token& position) const noexcept {
    const std::size_t bucket = position.prefix() >> bucket_shift_;
    const auto end = std::lower_bound(ends_.begin() + first_range_[bucket],
                                      ends_.begin() + first_range_[bucket + 1], position);
    return end == ends_.end() ? 0 : static_cast<std::size_t>(end - ends_.begin());
}

}  // namespace cql::detail
