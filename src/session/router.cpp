#include "session/router.hpp"

#include <algorithm>

namespace cql::detail {

router::router(io::reactor& loop, const settings& values, loop_metrics& counts, router_listener& listener)
    : loop_{loop}, counts_{counts}, listener_{listener}, policies_{values}, random_{loop.random_seed()} {}

/// If the policy throws, it is put back on the snapshot that the pools match.
std::vector<distance> router::update_policy(const std::shared_ptr<const snapshot>& cluster) try {
    policies_->balancer->update(metadata{cluster}, *this);
    std::vector<distance> distances;
    for (const node& member : cluster->ring->nodes())
        distances.push_back(policies_->balancer->distance_to(member));
    return distances;
} catch (...) {
    if (cluster_ && cluster_ != cluster) policies_->balancer->update(metadata{cluster_}, *this);
    throw;
}

void router::match_pools(const std::shared_ptr<const snapshot>& cluster) {
    distances_ = update_policy(cluster);
    const std::vector<node>& nodes = cluster->ring->nodes();
    std::vector<std::unique_ptr<pool>> matched(nodes.size());
    std::vector<ref<node_record>> records(nodes.size());
    for (const auto& each : pools_) {
        if (each) each->record()->member = nullptr;
    }
    for (const node& member : nodes) {
        if (distances_[member.index] == distance::ignored) continue;
        const node* const earlier = find_node(member.host_id);
        const pool* const existing = pool_of(earlier);
        ref<node_record>& record = records[member.index];
        record = existing ? existing->record() : make_ref<node_record>(member.host_id);
        record->member = &member;
        record->last_known = member;
        matched[member.index] =
            existing && earlier->endpoint == member.endpoint && earlier->gateway == member.gateway
                ? std::move(pools_[earlier->index])
                : std::make_unique<pool>(loop_, record, for_new_pools_, static_cast<pool_owner&>(*this));
    }
    pools_.swap(matched);
    nodes_ = nodes;
    counts_.set_nodes(cluster->ring, std::move(records));
    std::erase_if(said_to_be_down_, [this](const uuid& host_id) { return !find_node(host_id); });
}

void router::apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools) {
    for_new_pools_ = for_new_pools;
    if (!cluster_ || cluster_->ring != cluster->ring) match_pools(cluster);
    if (cluster_) tablets_.follow(*cluster_, *cluster);
    cluster_ = std::move(cluster);
    placement_ = cluster_->placement_of(placed_keyspace_);
    is_open_ = true;
}

void router::reconsider(io::duration delay) {
    // A policy that asks again from each `update` must not hold the loop.
    const io::instant due =
        io::after(loop_.now(), std::max<io::duration>(delay, std::chrono::milliseconds{1}));
    if (!reconsider_timer_.pending() || due < reconsider_timer_.due()) loop_.schedule(reconsider_timer_, due);
}

void router::reconsider_distances() {
    if (is_open_) match_pools(cluster_);
}

void router::close(const error& cause) {
    is_open_ = false;
    nodes_ = {};
    tablets_.clear();
    for (const auto& each : std::exchange(pools_, {})) {
        if (each) each->record()->member = nullptr;
    }
    for (const ref<connection>& each : std::exchange(draining_, {})) each->close(cause);
    policies_.reset();
    reconsider_timer_.cancel();
}

void router::keep_until_drained(ref<connection> retired) {
    draining_.push_back(std::move(retired));
    std::erase_if(draining_, [](const ref<connection>& each) { return each->is_closed(); });
}

void router::take_hint(const uuid& host_id, bool up) {
    if (up) {
        said_to_be_down_.erase(host_id);
    } else {
        said_to_be_down_.insert(host_id);
    }
    pool* const existing = pool_of(host_id);
    if (!existing) return;
    existing->probe();
    if (up) existing->connect_now();
}

void router::find_placement(std::string_view keyspace) {
    placed_keyspace_ = keyspace;
    placement_ = cluster_->placement_of(keyspace);
}

bool router::locate_tablet(routing_info& route) {
    tablet_ = tablets_.find(route.keyspace, route.table, *route.token);
    if (!tablet_) return false;
    tablet_nodes_.clear();
    for (const tablet::replica& each : tablet_->replicas) tablet_nodes_.push_back(&nodes_[each.node]);
    route.replicas = tablet_nodes_;
    return true;
}

std::optional<std::uint16_t> router::shard_for(const routing_info& route, const pool& chosen) const noexcept {
    if (tablet_) {
        for (const tablet::replica& each : tablet_->replicas) {
            if (each.node == chosen.member().index) return each.shard;
        }
    } else if (route.token && placement_) {
        return chosen.shards()->shard_of(route.token->prefix());
    }
    return std::nullopt;
}

void router::learn_tablet(std::string_view keyspace, std::string_view table, bytes_view payload,
                          const endpoint& sender) try {
    if (!is_open_ || !trusts_tablets_) return;
    const auto told = protocol::tablet_route::decode(payload);
    tablets_.learn(keyspace, table, told, *cluster_);
    for (const auto& [host_id, shard] : told.replicas) {
        if (pool* const holder = pool_of(host_id); holder && !is_remote(*holder)) holder->want(shard);
    }
} catch (const error&) {
    trusts_tablets_ = false;
    tablets_.clear();
    for_new_pools_.warnings->on_malformed(loop_.log(), protocol::tablet_payload_key, sender);
}

const std::vector<pool*>& router::plan(const routing_info& route) {
    planned_nodes_.clear();
    planned_pools_.clear();
    policies_->balancer->plan(route, *this, planned_nodes_);
    for (const node* const member : planned_nodes_) {
        if (pool* const found = pool_of(member)) planned_pools_.push_back(found);
    }
    return planned_pools_;
}

const std::vector<pool*>& router::plan(const uuid& host_id) {
    planned_pools_.clear();
    if (pool* const found = pool_of(host_id)) planned_pools_.push_back(found);
    return planned_pools_;
}

void router::tell_watchers(const finished_attempt& attempt) noexcept {
    try {
        policies_->tell_watchers(attempt);
    } catch (...) {
        loop_.log().warn("a policy threw while watching attempts: {}",
                         error::from_current_exception().redacted());
    }
}

io::duration router::reconnection_delay(std::size_t attempt) {
    // A policy that says "at once", or nothing, must not turn an outage into a busy loop.
    try {
        return std::max<io::duration>(policies_->reconnection->delay(attempt, *this),
                                      std::chrono::milliseconds{1});
    } catch (...) {
        loop_.log().warn("the reconnection policy threw: {}", error::from_current_exception().redacted());
        return std::chrono::seconds{1};
    }
}

pool* router::pool_of(const uuid& host_id) const noexcept {
    const node* const member = find_node(host_id);
    return member ? pools_[member->index].get() : nullptr;
}

bool router::any_is_up() const noexcept {
    return std::ranges::any_of(pools_, [](const auto& each) { return each && each->is_up(); });
}

bool router::any_has_room() const noexcept {
    return std::ranges::any_of(pools_, [](const auto& each) { return each && each->available(); });
}

std::vector<node_failure> router::outages() const {
    std::vector<node_failure> down;
    for (const auto& each : pools_) {
        if (each && each->failure()) down.push_back({each->member().endpoint, *each->failure()});
    }
    return down;
}

bool router::seems_alive(const uuid& host_id) const noexcept {
    const node* const member = find_node(host_id);
    if (!member) return false;
    const pool* const existing = pool_of(member);
    return existing ? !existing->failure() : !said_to_be_down_.contains(host_id);
}

bool router::is_up(const node& member) const noexcept {
    const pool* const found = pool_of(&member);
    return found && found->is_up();
}

std::size_t router::in_flight(const node& member) const noexcept {
    const pool* const found = pool_of(&member);
    return found ? found->in_flight() : 0;
}

std::uint64_t router::random(std::uint64_t bound) noexcept {
    return std::uniform_int_distribution<std::uint64_t>{0, bound - 1}(random_);
}

}  // namespace cql::detail
