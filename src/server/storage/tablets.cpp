#include "server/storage/tablets.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/format.h>

#include <cql/error.hpp>

namespace cql::server {
namespace {

token hash_of(std::uint64_t first, std::uint64_t second) noexcept {
    std::array<std::byte, 16> bytes{};
    detail::store_big_endian(bytes.data(), first);
    detail::store_big_endian(bytes.data() + sizeof first, second);
    return *token::of(partitioner::murmur3, bytes);
}

}  // namespace

tablet_list::tablet_list(std::size_t count, std::uint64_t seed) : tablets_(count) {
    __extension__ using uint128 = unsigned __int128;
    for (std::size_t index = 0; index < count; ++index) {
        tablets_[index] = {static_cast<std::uint64_t>((uint128{index + 1} << 64) / count - 1),
                           hash_of(seed, index).prefix()};
    }
}

std::size_t tablet_list::index_of(const token& position) const noexcept {
    return std::ranges::lower_bound(tablets_, position.prefix(), {}, &entry::last) - tablets_.begin();
}

token tablet_list::anchor(std::size_t index) const { return hash_of(0, tablets_[index].seed); }

std::uint16_t tablet_list::shard_on(std::size_t index, std::size_t node,
                                    std::uint16_t shards) const noexcept {
    if (shards == 0) return 0;
    return static_cast<std::uint16_t>(hash_of(tablets_[index].seed, node).prefix() % shards);
}

void tablet_list::split() {
    if (2 * size() > max_size)
        throw error{errc::invalid_argument, fmt::format("a table can have at most {} tablets", max_size)};
    std::vector<entry> halves;
    for (std::size_t index = 0; index < size(); ++index) {
        halves.push_back({std::midpoint(after(index), last(index)), tablets_[index].seed});
        halves.push_back(tablets_[index]);
    }
    tablets_ = std::move(halves);
}

void tablet_list::merge() {
    std::vector<entry> pairs;
    for (std::size_t index = 0; index < size(); index += 2)
        pairs.push_back(tablets_[std::min(index + 1, size() - 1)]);
    tablets_ = std::move(pairs);
}

void tablet_list::redraw(std::size_t index) noexcept {
    tablets_[index].seed = hash_of(tablets_[index].seed, last(index)).prefix();
}

}  // namespace cql::server
