#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include <cql/config.hpp>

namespace cql::detail {

/// One loop's instance of each policy, and those of them that watch attempts.
class policy_set {
public:
    explicit policy_set(const settings& values);

    using shared_retry_factory = std::shared_ptr<const policy_factory<retry_policy>>;
    /// This loop's instance of a policy that was given as an option, or for null the session's.
    [[nodiscard]] retry_policy& retry(const shared_retry_factory& factory);

    [[nodiscard]] attempt_watch watch(std::function<void(const finished_attempt&)> handler);
    [[nodiscard]] bool is_watched() const noexcept { return !watchers_.empty(); }
    /// Throws what a watcher throws.
    void tell_watchers(const finished_attempt& attempt);

    const std::unique_ptr<load_balancing_policy> balancer;
    const std::unique_ptr<speculation_policy> speculation;
    const std::unique_ptr<reconnection_policy> reconnection;

private:
    std::unique_ptr<retry_policy> retry_;
    std::map<shared_retry_factory::weak_type, std::unique_ptr<retry_policy>, std::owner_less<>>
        other_retries_;
    std::size_t prune_retries_at_ = 0;
    std::vector<std::weak_ptr<const std::function<void(const finished_attempt&)>>> watchers_;
};

}  // namespace cql::detail
