#pragma once

#include <memory>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "connection/pool.hpp"
#include "session/loop_metrics.hpp"
#include "session/policy_set.hpp"
#include "topology/tablet_cache.hpp"

namespace cql::detail {

class router_listener {
public:
    virtual void on_pool_changed(pool& changed, bool was_up) = 0;
    /// Some pool may be about to have room again.
    virtual void on_progress() = 0;
    /// The load-balancing policy wants `reconsider_distances` called.
    virtual void on_policy_unsettled() = 0;

protected:
    ~router_listener() = default;
};

/// One loop's view of the cluster: a snapshot, its own instance of each policy, and a pool for each node that
/// load balancing wants. What a policy throws comes out of the member that called it.
class router final : public policy_context, private pool_owner {
public:
    router(io::reactor& loop, const settings& values, loop_metrics& counts, router_listener& listener);

    /// False until an `apply` has succeeded, and after `close`. Requests can be routed only while it is true.
    [[nodiscard]] bool is_open() const noexcept { return is_open_; }
    /// Moves to a new snapshot, opening and draining pools to match it.
    void apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools);
    void reconsider_distances();
    /// Closes every connection, failing its requests with `cause`, and lets go of the policies.
    void close(const error& cause);
    /// Acts on one node's opinion of another.
    void take_hint(const uuid& host_id, bool up);
    void forget_hints() noexcept { said_to_be_down_.clear(); }

    /// Fills in the replicas of `route`.
    void locate(routing_info& route) {
        tablet_ = nullptr;
        if (!route.token) return;
        if (route.keyspace != placed_keyspace_) [[unlikely]]
            find_placement(route.keyspace);
        if (!tablets_.empty() && locate_tablet(route)) return;
        if (placement_) route.replicas = placement_->replicas(*route.token);
    }
    /// A connection that has room, if possible to the shard for `route`, which must be the last located.
    [[nodiscard]] connection* available(pool& chosen, const routing_info& route) const noexcept {
        return chosen.shards() ? chosen.available(shard_for(route, chosen)) : chosen.available();
    }
    /// Takes what ScyllaDB adds to the answer to a request that came to the wrong place.
    void learn_tablet(std::string_view keyspace, std::string_view table, bytes_view payload,
                      const endpoint& sender);
    /// The policy's first choice, if that has room.
    [[nodiscard]] connection* first_choice(const routing_info& route) {
        pool* const chosen = pool_of(policies_->balancer->pick(route, *this));
        return chosen ? available(*chosen, route) : nullptr;
    }
    /// The pools that may serve a request, best first. Valid until the next call.
    [[nodiscard]] const std::vector<pool*>& plan(const routing_info& route);
    /// The same for one node alone.
    [[nodiscard]] const std::vector<pool*>& plan(const uuid& host_id);
    [[nodiscard]] bool is_remote(const pool& candidate) const noexcept {
        return distances_[candidate.member().index] == distance::remote;
    }

    [[nodiscard]] policy_set& policies() noexcept { return *policies_; }
    /// Tells the policies that watch attempts.
    void report(const node_record& target, io::duration latency, const error* failure,
                bool speculative) noexcept {
        if (target.member && policies_->is_watched()) [[unlikely]]
            tell_watchers({*target.member, latency, failure, speculative});
    }
    io::duration reconnection_delay(std::size_t attempt) override;

    /// Indexed like the snapshot's nodes; null for one that is ignored.
    [[nodiscard]] const std::vector<std::unique_ptr<pool>>& pools() const noexcept { return pools_; }
    [[nodiscard]] pool* pool_of(const uuid& host_id) const noexcept;
    [[nodiscard]] bool any_is_up() const noexcept;
    [[nodiscard]] bool any_has_room() const noexcept;
    /// Each node that is down, and why.
    [[nodiscard]] std::vector<node_failure> outages() const;
    /// By our own connection if there is a pool, and otherwise by what other nodes say.
    [[nodiscard]] bool seems_alive(const uuid& host_id) const noexcept;

    [[nodiscard]] bool is_up(const node& member) const noexcept override;
    [[nodiscard]] std::size_t in_flight(const node& member) const noexcept override;
    [[nodiscard]] io::instant now() const noexcept override { return loop_.recent_time(); }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept override {
        return loop_.wall_time();
    }
    [[nodiscard]] std::uint64_t random(std::uint64_t bound) noexcept override;
    [[nodiscard]] attempt_watch watch_attempts(
        std::function<void(const finished_attempt&)> handler) override {
        return policies_->watch(std::move(handler));
    }
    void reconsider(io::duration delay) override;
    void log(std::string_view message) const noexcept override { loop_.log().warn("{}", message); }

private:
    /// During an `update`, a policy may ask about nodes of the snapshot that is yet to be applied.
    [[nodiscard]] pool* pool_of(const node* member) const noexcept {
        if (!member) return nullptr;
        const bool is_current = member->index < nodes_.size() && member == &nodes_[member->index];
        return is_current ? pools_[member->index].get() : pool_of(member->host_id);
    }
    [[nodiscard]] const node* find_node(const uuid& host_id) const noexcept {
        return detail::find_node(nodes_, host_id);
    }
    bool locate_tablet(routing_info& route);
    [[nodiscard]] std::optional<std::uint16_t> shard_for(const routing_info& route,
                                                         const pool& chosen) const noexcept;
    std::vector<distance> update_policy(const std::shared_ptr<const snapshot>& cluster);
    void match_pools(const std::shared_ptr<const snapshot>& cluster);
    void find_placement(std::string_view keyspace);
    void tell_watchers(const finished_attempt& attempt) noexcept;

    void on_pool_changed(pool& changed, bool was_up) override { listener_.on_pool_changed(changed, was_up); }
    void on_progress() override { listener_.on_progress(); }
    void keep_until_drained(ref<connection> retired) override;

    io::reactor& loop_;
    loop_metrics& counts_;
    router_listener& listener_;
    std::optional<policy_set> policies_;
    bool is_open_ = false;

    std::shared_ptr<const snapshot> cluster_;
    std::span<const node> nodes_;  ///< Those that `pools_` and `distances_` are indexed like.
    std::string placed_keyspace_;  ///< The last one asked for, as most requests share it.
    const placement* placement_ = nullptr;
    tablet_cache tablets_;
    const tablet* tablet_ = nullptr;  ///< Of the route that was last located.
    std::vector<const node*> tablet_nodes_;
    bool trusts_tablets_ = true;
    connection_settings for_new_pools_;
    std::vector<ref<connection>> draining_;
    std::vector<std::unique_ptr<pool>> pools_;
    std::vector<distance> distances_;
    std::set<uuid> said_to_be_down_;

    std::vector<const node*> planned_nodes_;
    std::vector<pool*> planned_pools_;
    std::mt19937_64 random_;
    io::timer reconsider_timer_{[this] { listener_.on_policy_unsettled(); }};
};

}  // namespace cql::detail
