#pragma once

#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include <cql/config.hpp>

#include "connection/pool.hpp"
#include "topology/snapshot.hpp"

namespace cql::detail {

class router_listener {
public:
    virtual void on_pool_changed(pool& changed, bool was_up) = 0;
    /// Some pool may be about to have room again.
    virtual void on_progress() = 0;

protected:
    ~router_listener() = default;
};

/// One loop's view of the cluster: a snapshot, its own instance of each policy, and a pool for each node that
/// load balancing wants. What a policy throws comes out of the member that called it.
class router final : public policy_context, private pool_owner {
public:
    router(io::reactor& loop, const settings& values, router_listener& listener);

    /// Moves to a new snapshot, opening and draining pools to match it.
    void apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools);
    /// Closes every connection, failing its requests with `cause`, and lets go of the policies.
    void close(const error& cause);
    /// Acts on one node's opinion of another.
    void take_hint(const endpoint& address, bool up);
    void forget_hints() noexcept { said_to_be_down_.clear(); }

    /// Fills in the replicas of `route`.
    void locate(routing_info& route) {
        if (!route.token) return;
        if (route.keyspace != placed_keyspace_) [[unlikely]]
            find_placement(route.keyspace);
        if (placement_) route.replicas = placement_->replicas(*route.token);
    }
    /// The policy's first choice, if that has room.
    [[nodiscard]] connection* first_choice(const routing_info& route) {
        const pool* const chosen = pool_of(balancer_->pick(route, *this));
        return chosen ? chosen->available() : nullptr;
    }
    /// The pools that may serve a request, best first. Valid until the next call.
    [[nodiscard]] const std::vector<pool*>& plan(const routing_info& route);
    /// The same for one node alone.
    [[nodiscard]] const std::vector<pool*>& plan(const uuid& host_id);

    using shared_factory = std::shared_ptr<const policy_factory<retry_policy>>;
    /// The session's policy, or this loop's instance of one that was given as an option.
    [[nodiscard]] retry_policy& retry() const noexcept { return *retry_; }
    [[nodiscard]] retry_policy& retry(const shared_factory& factory);
    io::duration reconnection_delay(std::size_t attempt) override;

    /// Indexed like the snapshot's nodes; null for one that is ignored.
    [[nodiscard]] const std::vector<std::unique_ptr<pool>>& pools() const noexcept { return pools_; }
    [[nodiscard]] pool* pool_at(const endpoint& address) const noexcept;
    /// Each node that is down, and why.
    [[nodiscard]] std::vector<node_failure> outages() const;
    /// By our own connection if there is a pool, and otherwise by what other nodes say.
    [[nodiscard]] bool seems_alive(const uuid& host_id) const noexcept;

    [[nodiscard]] bool is_up(const node& member) const noexcept override;
    [[nodiscard]] std::size_t in_flight(const node& member) const noexcept override;
    [[nodiscard]] io::instant now() const noexcept override { return loop_.now(); }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept override {
        return loop_.wall_time();
    }
    [[nodiscard]] std::uint64_t random(std::uint64_t bound) noexcept override;

private:
    [[nodiscard]] pool* pool_of(const node* member) const noexcept {
        return member && member->index < pools_.size() ? pools_[member->index].get() : nullptr;
    }
    std::vector<const node*> update_policy(const std::shared_ptr<const snapshot>& cluster);
    [[nodiscard]] const node* find_node(const uuid& host_id) const noexcept;
    void find_placement(std::string_view keyspace);

    void on_pool_changed(pool& changed, bool was_up) override { listener_.on_pool_changed(changed, was_up); }
    void on_progress() override { listener_.on_progress(); }
    void keep_until_drained(ref<connection> retired) override;

    io::reactor& loop_;
    router_listener& listener_;
    std::unique_ptr<load_balancing_policy> balancer_;
    std::unique_ptr<retry_policy> retry_;
    std::map<shared_factory::weak_type, std::unique_ptr<retry_policy>, std::owner_less<>> other_retries_;
    std::size_t prune_retries_at_ = 0;
    std::unique_ptr<reconnection_policy> reconnection_;

    std::shared_ptr<const snapshot> cluster_;
    std::string placed_keyspace_;  ///< The last one asked for, as most requests share it.
    const placement* placement_ = nullptr;
    std::vector<ref<connection>> draining_;
    std::vector<std::unique_ptr<pool>> pools_;
    std::set<endpoint> said_to_be_down_;

    std::vector<const node*> planned_nodes_;
    std::vector<pool*> planned_pools_;
    std::mt19937_64 random_;
};

}  // namespace cql::detail
