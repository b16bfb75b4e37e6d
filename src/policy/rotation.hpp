#pragma once

#include <vector>

#include <cql/policy.hpp>

namespace cql::detail {

/// Nodes that take turns.
class rotation {
public:
    void clear() noexcept { nodes_.clear(); }
    void add(const node& member) { nodes_.push_back(&member); }

    /// The next that is up, if any.
    [[nodiscard]] const node* pick(const policy_context& context) noexcept {
        for (std::size_t tries = nodes_.size(); tries > 0; --tries) {
            if (const node* const next = nodes_[advance()]; context.is_up(*next)) return next;
        }
        return nullptr;
    }

    /// Appends all. The turn of plans is their own, so that a failing node's load is spread over the others.
    void plan(std::vector<const node*>& into) {
        if (nodes_.empty()) return;
        const auto first = nodes_.begin() + static_cast<std::ptrdiff_t>(plans_++ % nodes_.size());
        into.insert(into.end(), first, nodes_.end());
        into.insert(into.end(), nodes_.begin(), first);
    }

private:
    std::size_t advance() noexcept { return turn_ = turn_ + 1 < nodes_.size() ? turn_ + 1 : 0; }

    std::vector<const node*> nodes_;
    std::size_t turn_ = 0;
    std::size_t plans_ = 0;
};

}  // namespace cql::detail
