#include "connection/shard_set.hpp"

#include <algorithm>

namespace cql::detail {

shard_set::shard_set(const protocol::shard_layout& layout, const connection_settings& settings)
    : settings_{settings} {
    lay_out(layout);
}

/// A loop's share is the shards that have any of its share of the tokens; see `session_core::choose_worker`.
void shard_set::lay_out(const protocol::shard_layout& layout) {
    layout_ = layout;
    const std::size_t count = layout.count;
    shards_.assign(count, {});
    per_shard_ = (settings_.per_node + count - 1) / count;
    for (std::size_t shard = settings_.loop * count / settings_.loops;
         shard * settings_.loops < (settings_.loop + 1) * count; ++shard) {
        shards_[shard].is_wanted = true;
    }
}

bool shard_set::want(std::uint16_t shard, bool may_use_doors) noexcept {
    if (shard >= shards_.size() || std::exchange(shards_[shard].is_wanted, true)) return false;
    // Through the ordinary port, finding one shard takes about as many connections as finding all.
    for (shard_links& each : shards_) each.is_wanted = each.is_wanted || !may_use_doors || door_port_ == 0;
    return true;
}

bool shard_set::is_complete() const noexcept {
    return std::ranges::all_of(shards_, [this](const shard_links& each) { return lack_of(each) == 0; });
}

void shard_set::add(connection& link) {
    const protocol::extensions& said = link.extensions();
    door_port_ = said.shard_port;
    if (*said.shards != layout_) {
        lay_out(*said.shards);
        ++misses_;
    }
    shard_links& own = shards_[said.shard];
    if (lack_of(own) == 0) ++misses_;
    own.ready.push_back(&link);
    if (is_complete()) misses_ = 0;
}

void shard_set::remove(const connection& link) noexcept {
    const std::size_t shard = link.extensions().shard;
    if (shard >= shards_.size() || std::erase(shards_[shard].ready, &link) == 0) return;
    // A shard that it had is worth some more tries.
    if (lack_of(shards_[shard]) != 0) misses_ = std::min(misses_, misses_per_shard * (shards_.size() - 1));
}

std::vector<std::optional<shard_door>> shard_set::to_open(links all, bool may_use_doors) const {
    if (has_given_up()) return {};
    std::vector<std::size_t> coming(shards_.size());
    std::size_t coming_to_any = 0;
    for (const ref<connection>& link : all) {
        const std::optional<shard_door>& door = link->target().door;
        if (!link->is_ready()) ++(door && door->count == layout_.count ? coming[door->shard] : coming_to_any);
    }

    std::vector<std::optional<shard_door>> openings;
    for (std::uint16_t shard = 0; shard < layout_.count; ++shard) {
        for (std::size_t lack = lack_of(shards_[shard]); lack > coming[shard]; --lack) {
            if (coming_to_any > 0) {
                --coming_to_any;
            } else if (may_use_doors && door_port_ != 0) {
                openings.emplace_back(shard_door{door_port_, shard, layout_.count});
            } else {
                openings.emplace_back();
            }
        }
    }
    return openings;
}

std::vector<ref<connection>> shard_set::to_close(links all) const {
    if (!std::ranges::all_of(all, &connection::is_ready)) return {};
    const bool has_enough = is_complete();
    std::vector<ref<connection>> spare;
    for (const ref<connection>& link : all) {
        const auto is_of_use = [&](const shard_links& own) {
            const auto place = std::ranges::find(own.ready, link.get());
            return place != own.ready.end() && std::cmp_less(place - own.ready.begin(), per_shard_) &&
                   (own.is_wanted || !has_enough);
        };
        const std::size_t shard = link->extensions().shard;
        if (shard >= shards_.size() || !is_of_use(shards_[shard])) spare.push_back(link);
    }
    if (spare.size() == all.size()) spare.clear();
    return spare;
}

}  // namespace cql::detail
