#include "session/policy_set.hpp"

#include "policy/child.hpp"

namespace cql::detail {

policy_set::policy_set(const settings& values)
    : balancer{instantiate(values.load_balancing)},
      speculation{instantiate(values.speculation)},
      reconnection{instantiate(values.reconnection)},
      retry_{instantiate(values.retry)} {}

retry_policy& policy_set::retry(const shared_retry_factory& factory) {
    if (!factory) return *retry_;
    if (const auto known = other_retries_.find(factory); known != other_retries_.end()) return *known->second;
    if (other_retries_.size() >= prune_retries_at_) {
        std::erase_if(other_retries_, [](const auto& entry) { return entry.first.expired(); });
        prune_retries_at_ = 2 * other_retries_.size() + 1;
    }
    return *other_retries_.emplace(factory, instantiate(*factory)).first->second;
}

attempt_watch policy_set::watch(std::function<void(const finished_attempt&)> handler) {
    auto kept = std::make_shared<const decltype(handler)>(std::move(handler));
    watchers_.emplace_back(kept);
    return kept;
}

void policy_set::tell_watchers(const finished_attempt& attempt) {
    std::erase_if(watchers_, [](const auto& each) { return each.expired(); });
    // By index, because a watcher may add another.
    for (std::size_t index = watchers_.size(); index-- > 0;) {
        if (const auto handler = watchers_[index].lock()) (*handler)(attempt);
    }
}

}  // namespace cql::detail
