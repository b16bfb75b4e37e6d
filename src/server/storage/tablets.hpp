#pragma once

#include <cstdint>
#include <vector>

#include <cql/token.hpp>

namespace cql::server {

/// How a table's tokens are cut into tablets. Positions are as `token::prefix()` gives them.
///
/// A tablet is held by the replicas of some unrelated token, its anchor. So it obeys its keyspace's
/// replication, and finds new nodes when the ring changes.
class tablet_list {
public:
    static constexpr std::size_t max_size = std::size_t{1} << 20;

    /// With no tablets, a table is placed by the ring.
    tablet_list() = default;
    tablet_list(std::size_t count, std::uint64_t seed);

    [[nodiscard]] bool empty() const noexcept { return tablets_.empty(); }
    [[nodiscard]] std::size_t size() const noexcept { return tablets_.size(); }
    [[nodiscard]] std::size_t index_of(const token& position) const noexcept;
    /// The range of a tablet is (`after`, `last`].
    [[nodiscard]] std::uint64_t after(std::size_t index) const noexcept {
        return index == 0 ? 0 : last(index - 1);
    }
    [[nodiscard]] std::uint64_t last(std::size_t index) const noexcept { return tablets_[index].last; }
    [[nodiscard]] token anchor(std::size_t index) const;
    [[nodiscard]] std::uint16_t shard_on(std::size_t index, std::size_t node,
                                         std::uint16_t shards) const noexcept;

    /// The token whose replicas on the ring hold `position`.
    [[nodiscard]] token placed_at(const token& position) const {
        return empty() ? position : anchor(index_of(position));
    }

    /// Throws `errc::invalid_argument` if that makes too many.
    void split();
    void merge();
    /// Draws another anchor and other shards.
    void redraw(std::size_t index) noexcept;

private:
    struct entry {
        std::uint64_t last;
        std::uint64_t seed;
    };

    std::vector<entry> tablets_;
};

}  // namespace cql::server
