#pragma once

#include <cstdint>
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
    /// Known for a prepared statement whose markers give the whole partition key.
    std::optional<cql::token> token;
    /// The nodes that hold that token, in ring order, in all datacenters.
    std::span<const node* const> replicas;
    cql::consistency consistency = cql::consistency::local_quorum;
    bool conditional = false;  ///< A write with an IF clause.
};

enum class distance : std::uint8_t {
    local,    ///< Preferred.
    remote,   ///< Connected to, as a fallback.
    ignored,  ///< Never connected to.
};

/// Chooses the nodes that a request goes to. Every node it gives must be one of the latest `update`.
class load_balancing_policy {
public:
    virtual ~load_balancing_policy() = default;

    /// Called first, and again when the set of nodes changes. Keep a copy of `cluster` to keep pointers to
    /// its nodes. Throwing from the first call fails `connect`.
    virtual void update(const metadata& cluster) = 0;

    /// Asked for each node after an `update`.
    [[nodiscard]] virtual distance distance_to(const node&) const { return distance::local; }

    /// Appends every node that may serve the request, best first. The driver passes over those that are down
    /// or busy, or have refused it, and waits while there are only such as are down or busy.
    virtual void plan(const routing_info& request, policy_context& context,
                      std::vector<const node*>& nodes) = 0;

    /// A shortcut for the first attempt: if this node can take the request, no plan is made.
    [[nodiscard]] virtual const node* pick(const routing_info&, policy_context&) { return nullptr; }
};

/// Takes the nodes of one datacenter in turn, and ignores all others. Without a name it is that of the
/// contact points, which must then agree.
[[nodiscard]] policy_factory<load_balancing_policy> dc_aware(std::string local_datacenter = {});

/// Prefers the replicas that `child` calls local, and then follows `child`. It takes the less busy of two
/// random replicas; conditional writes take them in ring order, so that they contend less.
[[nodiscard]] policy_factory<load_balancing_policy> token_aware(policy_factory<load_balancing_policy> child);

}  // namespace cql
