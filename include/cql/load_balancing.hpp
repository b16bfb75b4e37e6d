#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/consistency.hpp>
#include <cql/metadata.hpp>
#include <cql/policy.hpp>

namespace cql {

/// What is known about where a request belongs. Valid only during the call that receives it.
struct routing_info {
    std::string_view keyspace;
    std::string_view table;  ///< Known for a prepared statement that has markers.
    /// Known for a prepared statement whose markers give the whole partition key.
    std::optional<cql::token> token;
    /// The nodes that hold that token, in ring order or that of its tablet, in all datacenters.
    std::span<const node* const> replicas;
    cql::consistency consistency = cql::consistency::local_quorum;
    cql::consistency serial_consistency = cql::consistency::serial;
    bool conditional = false;  ///< A write with an IF clause, or a read at a serial level.
};

enum class distance : std::uint8_t {
    nearest,  ///< Local, and preferred among those, as for being in the same rack.
    local,    ///< Preferred.
    remote,   ///< Connected to, as a fallback. It never takes a request that a local node is too busy for.
    ignored,  ///< Never connected to.
};

/// Chooses the nodes that a request goes to. Every node it gives must be one of the latest `update`.
class load_balancing_policy {
public:
    virtual ~load_balancing_policy() = default;

    /// Called first, when the set of nodes changes, and after `context.reconsider`. Keep a copy of `cluster`
    /// to keep pointers to its nodes. Throwing from the first call fails `connect`.
    virtual void update(const metadata& cluster, policy_context& context) = 0;

    /// Asked for each node after an `update`.
    [[nodiscard]] virtual distance distance_to(const node&) const { return distance::local; }

    /// Appends every node that may serve the request, best first. The driver passes over those that are down
    /// or busy, or have refused it, and waits while there are only such as are down or busy.
    virtual void plan(const routing_info& request, policy_context& context,
                      std::vector<const node*>& nodes) = 0;

    /// A shortcut for the first attempt: if this node can take the request, no plan is made.
    [[nodiscard]] virtual const node* pick(const routing_info&, policy_context&) { return nullptr; }
};

/// Takes all nodes in turn, in whichever datacenter.
[[nodiscard]] policy_factory<load_balancing_policy> round_robin();

/// Whether requests may go to other datacenters when every local node is down or has refused them.
struct remote_failover {
    /// How many nodes of each other datacenter get connections. Each loop draws its own.
    std::size_t nodes_per_datacenter = 0;
    /// Whether LOCAL_QUORUM and LOCAL_ONE fail over too. They then count the replicas of the other
    /// datacenter, which may lack the latest writes. LOCAL_SERIAL never does, because both sides could win.
    bool for_local_consistency = false;
};

/// Takes the nodes of one datacenter in turn. Without a name it is that of the contact points, which must
/// then agree.
[[nodiscard]] policy_factory<load_balancing_policy> dc_aware(std::string local_datacenter = {},
                                                             remote_failover failover = {});

/// Like `dc_aware`, but takes the nodes of one rack first.
[[nodiscard]] policy_factory<load_balancing_policy> rack_aware(std::string local_datacenter,
                                                               std::string local_rack,
                                                               remote_failover failover = {});

/// Prefers the nearest of the replicas that `child` does not call remote, and then follows `child`. It takes
/// the less busy of two random ones; conditional requests take them in a fixed order, so that they contend
/// less.
[[nodiscard]] policy_factory<load_balancing_policy> token_aware(policy_factory<load_balancing_policy> child);

struct latency_limits {
    /// A node is slow if its recent average is above this many times the best node's, and a millisecond.
    double slow_factor = 2;
    /// A slow node that has had no request for this long gets another chance.
    std::chrono::nanoseconds forget_after = std::chrono::seconds{10};
};

/// Follows `child`, but puts slow local nodes behind the other local ones. Conditional writes keep their
/// order. Give it `token_aware`, not the reverse, to choose among replicas.
[[nodiscard]] policy_factory<load_balancing_policy> latency_aware(policy_factory<load_balancing_policy> child,
                                                                  latency_limits limits = {});

/// Follows `child`, but opens no pool to a node that `keep` refuses. Every loop calls its own copy of `keep`.
[[nodiscard]] policy_factory<load_balancing_policy> node_filter(policy_factory<load_balancing_policy> child,
                                                                std::function<bool(const node&)> keep);

}  // namespace cql
