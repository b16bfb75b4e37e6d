#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include <boost/container/small_vector.hpp>

namespace cql::detail {

struct tablet {
    struct replica {
        std::uint32_t node = 0;  ///< Its `node::index`.
        std::uint16_t shard = 0;
    };

    std::uint64_t after = 0;  ///< Its range is (`after`, `last`], of `token::prefix()`.
    std::uint64_t last = 0;
    boost::container::small_vector<replica, 3> replicas;
    bool has_unknown_replicas = false;  ///< They are left out.
};

/// The tablets that are known of one table. No two overlap.
class tablet_map {
public:
    tablet_map() = default;
    tablet_map(const tablet_map&) = delete;
    tablet_map& operator=(const tablet_map&) = delete;

    /// Null if none holds `position`. In constant time for evenly spread tablets.
    [[nodiscard]] const tablet* find(std::uint64_t position) const noexcept {
        const by_end::const_iterator hint = hints_[position >> hint_shift_];
        return holds(hint, position) ? &hint->second : search(position, hint);
    }

    /// Replaces all that it overlaps.
    void insert(tablet added);
    /// Forgets the first that ends after `position`, around the ring. There must be one.
    void evict_from(std::uint64_t position) noexcept;
    /// Keeps only those for which `revise`, which may change their replicas, returns true.
    void keep_if(const std::function<bool(tablet&)>& revise);

    [[nodiscard]] bool empty() const noexcept { return tablets_.empty(); }
    /// About how much memory it takes.
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_ + hints_.size() * sizeof(void*); }

private:
    using by_end = std::map<std::uint64_t, tablet>;

    [[nodiscard]] bool holds(by_end::const_iterator entry, std::uint64_t position) const noexcept {
        return entry != tablets_.end() && entry->second.after < position && position <= entry->second.last;
    }
    [[nodiscard]] const tablet* search(std::uint64_t position, by_end::const_iterator hint) const noexcept;
    void set_hints(const tablet& over, by_end::const_iterator to) noexcept;
    by_end::iterator erase(by_end::iterator gone) noexcept;
    void fit_hints();

    by_end tablets_;
    /// For each value of a token's leading bits, a tablet that has some such token, or the end.
    std::vector<by_end::const_iterator> hints_{2, tablets_.end()};
    int hint_shift_ = 63;
    std::size_t bytes_ = 0;
};

}  // namespace cql::detail
