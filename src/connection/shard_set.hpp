#pragma once

#include <optional>
#include <span>
#include <vector>

#include "connection/connection.hpp"

namespace cql::detail {

/// The least busy of `links` that can take a request now, if any.
[[nodiscard]] connection* least_busy(const auto& links) noexcept {
    connection* best = nullptr;
    for (const auto& link : links) {
        if (link->has_room() && (!best || link->in_flight() < best->in_flight())) best = &*link;
    }
    return best;
}

/// Sorts a pool's connections to a ScyllaDB node by shard, and says which it lacks and which it can spare.
///
/// The loops of a session divide the shards among themselves. A loop wants any other shard only once it has
/// a request for it.
class shard_set {
public:
    using links = std::span<const ref<connection>>;

    shard_set(const protocol::shard_layout& layout, const connection_settings& settings);

    [[nodiscard]] const protocol::shard_layout& layout() const noexcept { return layout_; }
    /// Null also for a shard that the node does not have.
    [[nodiscard]] connection* available(std::uint16_t shard) const noexcept {
        return shard < shards_.size() ? least_busy(shards_[shard].ready) : nullptr;
    }
    /// True if that is news.
    bool want(std::uint16_t shard, bool may_use_doors) noexcept;

    /// Takes in a connection that has just become ready, and what it says of the node.
    void add(connection& link);
    void remove(const connection& link) noexcept;

    /// A connection to open for each that is lacking and not on its way: through a door, or else through the
    /// ordinary port, where the node picks the shard.
    [[nodiscard]] std::vector<std::optional<shard_door>> to_open(links all, bool may_use_doors) const;
    /// Those that are of no use. None while any is opening, since a node picks the shard that has the fewest.
    [[nodiscard]] std::vector<ref<connection>> to_close(links all) const;

    /// Whether too many connections have gone to shards that did not need them.
    [[nodiscard]] bool has_given_up() const noexcept { return misses_ >= misses_per_shard * shards_.size(); }
    void start_over() noexcept { misses_ = 0; }

private:
    static constexpr std::size_t misses_per_shard = 10;

    struct shard_links {
        std::vector<connection*> ready;
        bool is_wanted = false;
    };

    void lay_out(const protocol::shard_layout& layout);
    [[nodiscard]] std::size_t lack_of(const shard_links& shard) const noexcept {
        return shard.is_wanted && shard.ready.size() < per_shard_ ? per_shard_ - shard.ready.size() : 0;
    }
    [[nodiscard]] bool is_complete() const noexcept;

    const connection_settings& settings_;
    protocol::shard_layout layout_;
    std::vector<shard_links> shards_;
    std::size_t per_shard_ = 1;
    std::size_t misses_ = 0;
    std::uint16_t door_port_ = 0;
};

}  // namespace cql::detail
