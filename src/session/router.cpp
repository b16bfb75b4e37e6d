#include "session/router.hpp"

#include <algorithm>
#include <map>

namespace cql::detail {
namespace {

template <class Policy>
std::unique_ptr<Policy> instantiate(const policy_factory<Policy>& factory) {
    std::unique_ptr<Policy> policy = factory();
    if (!policy) throw error{errc::bad_config, "a policy's factory returned a null pointer"};
    return policy;
}

}  // namespace

router::router(io::reactor& loop, const settings& values, router_listener& listener)
    : loop_{loop},
      listener_{listener},
      balancer_{instantiate(values.load_balancing)},
      retry_{instantiate(values.retry)},
      reconnection_{instantiate(values.reconnection)},
      random_{loop.random_seed()} {}

/// Returns the nodes that it wants pools for. If it throws, it is put back on the snapshot that the pools
/// match.
std::vector<const node*> router::update_policy(const std::shared_ptr<const snapshot>& cluster) try {
    balancer_->update(metadata{cluster});
    std::vector<const node*> wanted;
    for (const node& member : cluster->ring->nodes()) {
        if (balancer_->distance_to(member) != distance::ignored) wanted.push_back(&member);
    }
    return wanted;
} catch (...) {
    if (cluster_) balancer_->update(metadata{cluster_});
    throw;
}

void router::apply(std::shared_ptr<const snapshot> cluster, const connection_settings& for_new_pools) {
    if (!cluster_ || cluster_->ring != cluster->ring) {
        const std::vector<node>& nodes = cluster->ring->nodes();
        const std::vector<const node*> wanted = update_policy(cluster);

        std::map<std::pair<uuid, endpoint>, std::unique_ptr<pool>> earlier;
        for (std::unique_ptr<pool>& each :
             std::exchange(pools_, std::vector<std::unique_ptr<pool>>(nodes.size()))) {
            if (each) earlier[{each->member().host_id, each->member().endpoint}].swap(each);
        }
        for (const node* const member : wanted) {
            std::unique_ptr<pool>& kept = earlier[{member->host_id, member->endpoint}];
            pools_[member->index] =
                kept ? std::move(kept)
                     : std::make_unique<pool>(loop_, *member, for_new_pools, static_cast<pool_owner&>(*this));
        }
        std::erase_if(said_to_be_down_, [&](const endpoint& address) {
            return std::ranges::find(nodes, address, &node::endpoint) == nodes.end();
        });
    }
    cluster_ = std::move(cluster);
    placement_ = cluster_->placement_of(placed_keyspace_);
}

void router::close(const error& cause) {
    std::exchange(pools_, {}).clear();
    for (const ref<connection>& each : std::exchange(draining_, {})) each->close(cause);
    balancer_.reset();
    retry_.reset();
    other_retries_.clear();
    reconnection_.reset();
}

void router::keep_until_drained(ref<connection> retired) {
    draining_.push_back(std::move(retired));
    std::erase_if(draining_, [](const ref<connection>& each) { return each->is_closed(); });
}

void router::take_hint(const endpoint& address, bool up) {
    if (!cluster_) return;
    for (const node& member : cluster_->ring->nodes()) {
        // Before Cassandra 4.0 an event has the sender's port, not that of the node that it is about.
        if (member.endpoint.address != address.address) continue;
        if (up) {
            said_to_be_down_.erase(member.endpoint);
        } else {
            said_to_be_down_.insert(member.endpoint);
        }
        if (pool* const existing = pool_of(&member); existing && (up || existing->is_up()))
            existing->verify();
    }
}

void router::find_placement(std::string_view keyspace) {
    placed_keyspace_ = keyspace;
    placement_ = cluster_->placement_of(keyspace);
}

const std::vector<pool*>& router::plan(const routing_info& route) {
    planned_nodes_.clear();
    planned_pools_.clear();
    balancer_->plan(route, *this, planned_nodes_);
    for (const node* const member : planned_nodes_) {
        if (pool* const found = pool_of(member)) planned_pools_.push_back(found);
    }
    return planned_pools_;
}

const std::vector<pool*>& router::plan(const uuid& host_id) {
    planned_pools_.clear();
    if (pool* const found = pool_of(find_node(host_id))) planned_pools_.push_back(found);
    return planned_pools_;
}

retry_policy& router::retry(const shared_factory& factory) {
    if (const auto known = other_retries_.find(factory); known != other_retries_.end()) return *known->second;
    if (other_retries_.size() >= prune_retries_at_) {
        std::erase_if(other_retries_, [](const auto& entry) { return entry.first.expired(); });
        prune_retries_at_ = 2 * other_retries_.size() + 1;
    }
    return *other_retries_.emplace(factory, instantiate(*factory)).first->second;
}

io::duration router::reconnection_delay(std::size_t attempt) {
    // A policy that says "at once", or nothing, must not turn an outage into a busy loop.
    try {
        return std::max<io::duration>(reconnection_->delay(attempt, *this), std::chrono::milliseconds{1});
    } catch (...) {
        loop_.log().warn("the reconnection policy threw: {}", error::from_current_exception().redacted());
        return std::chrono::seconds{1};
    }
}

pool* router::pool_at(const endpoint& address) const noexcept {
    const auto found = std::ranges::find_if(
        pools_, [&](const auto& each) { return each && each->member().endpoint == address; });
    return found == pools_.end() ? nullptr : found->get();
}

std::vector<node_failure> router::outages() const {
    std::vector<node_failure> down;
    for (const auto& each : pools_) {
        if (each && each->failure()) down.push_back({each->member().endpoint, *each->failure()});
    }
    return down;
}

const node* router::find_node(const uuid& host_id) const noexcept {
    const std::vector<node>& nodes = cluster_->ring->nodes();
    const auto found = std::ranges::find(nodes, host_id, &node::host_id);
    return found == nodes.end() ? nullptr : &*found;
}

bool router::seems_alive(const uuid& host_id) const noexcept {
    const node* const member = find_node(host_id);
    if (!member) return false;
    const pool* const existing = pool_of(member);
    return existing ? !existing->failure() : !said_to_be_down_.contains(member->endpoint);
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
