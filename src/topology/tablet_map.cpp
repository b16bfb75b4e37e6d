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

const tablet* tablet_map::search(std::uint64_t position, const tablet*& hint) const noexcept {
    const auto found = tablets_.lower_bound(position);
    if (found == tablets_.end() || found->second.after >= position) return nullptr;
    return hint = &found->second;
}

void tablet_map::insert(tablet added) {
    auto next = tablets_.upper_bound(added.after);
    while (next != tablets_.end() && next->second.after < added.last) next = erase(next);
    const std::uint64_t end = added.last;
    bytes_ += bytes_of(tablets_.emplace_hint(next, end, std::move(added))->second);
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
    for (std::size_t slot = entry.after >> hint_shift_; slot <= entry.last >> hint_shift_; ++slot)
        hints_[slot] = nullptr;
    bytes_ -= bytes_of(entry);
    return tablets_.erase(gone);
}

void tablet_map::fit_hints() {
    const std::size_t wanted = std::bit_ceil(std::max<std::size_t>(2, hints_per_tablet * tablets_.size()));
    if (wanted <= hints_.size() && 4 * wanted > hints_.size()) return;
    hints_ = std::vector<const tablet*>(wanted);
    hint_shift_ = 64 - std::countr_zero(wanted);
}

}  // namespace cql::detail
