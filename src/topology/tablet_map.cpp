#include "topology/tablet_map.hpp"

#include <algorithm>
#include <bit>

namespace cql::detail {
namespace {

/// With so many, few hints are on the border of two tablets, where they can be wrong.
constexpr std::size_t hints_per_tablet = 4;

std::size_t bytes_of(const tablet& entry) noexcept {
    constexpr std::size_t tree_node = 48;
    return tree_node + sizeof entry + entry.replicas.capacity() * sizeof(tablet::replica);
}

}  // namespace

/// A wrong hint is most often next to the right tablet, and a step costs fewer cache misses than a descent.
const tablet* tablet_map::search(std::uint64_t position, by_end::const_iterator hint) const noexcept {
    if (hint != tablets_.end()) {
        if (position > hint->second.last) {
            ++hint;
        } else if (hint != tablets_.begin()) {
            --hint;
        }
    }
    if (!holds(hint, position)) hint = tablets_.lower_bound(position);
    return holds(hint, position) ? &hint->second : nullptr;
}

void tablet_map::set_hints(const tablet& over, by_end::const_iterator to) noexcept {
    for (std::size_t slot = over.after >> hint_shift_; slot <= over.last >> hint_shift_; ++slot)
        hints_[slot] = to;
}

void tablet_map::insert(tablet added) {
    auto next = tablets_.upper_bound(added.after);
    while (next != tablets_.end() && next->second.after < added.last) next = erase(next);
    const std::uint64_t end = added.last;
    const auto entry = tablets_.emplace_hint(next, end, std::move(added));
    bytes_ += bytes_of(entry->second);
    set_hints(entry->second, entry);
    fit_hints();
}

void tablet_map::evict_from(std::uint64_t position) noexcept {
    const auto next = tablets_.upper_bound(position);
    erase(next == tablets_.end() ? tablets_.begin() : next);
}

void tablet_map::keep_if(const std::function<bool(tablet&)>& revise) {
    for (auto next = tablets_.begin(); next != tablets_.end();)
        next = revise(next->second) ? std::next(next) : erase(next);
    fit_hints();
}

tablet_map::by_end::iterator tablet_map::erase(by_end::iterator gone) noexcept {
    const tablet& entry = gone->second;
    set_hints(entry, tablets_.end());
    bytes_ -= bytes_of(entry);
    return tablets_.erase(gone);
}

void tablet_map::fit_hints() {
    const std::size_t wanted = std::bit_ceil(std::max<std::size_t>(2, hints_per_tablet * tablets_.size()));
    if (wanted <= hints_.size() && 4 * wanted > hints_.size()) return;
    hints_ = std::vector<by_end::const_iterator>(wanted, tablets_.end());
    hint_shift_ = 64 - std::countr_zero(wanted);
    for (auto each = tablets_.begin(); each != tablets_.end(); ++each) set_hints(each->second, each);
}

}  // namespace cql::detail
