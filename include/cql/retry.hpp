#pragma once

#include <cstddef>
#include <cstdint>

#include <cql/consistency.hpp>
#include <cql/error.hpp>
#include <cql/policy.hpp>

namespace cql {

struct failed_attempt {
    const cql::error& error;  ///< A server's, or the loss of the connection.
    endpoint node;
    std::size_t failures = 1;  ///< Of this request, this one included.
    cql::consistency consistency = cql::consistency::local_quorum;
    bool idempotent = false;
};

enum class retry_decision : std::uint8_t {
    fail,
    same_node,  ///< Or the next, if that one is down.
    next_node,  ///< One that has not refused it. With none up it fails, or if none refused, waits.
};

/// Decides what follows a failed attempt, within the request's deadline.
///
/// It cannot double a write: a request that is not idempotent and may have run fails without its being asked.
class retry_policy {
public:
    virtual ~retry_policy() = default;

    [[nodiscard]] virtual retry_decision decide(const failed_attempt& attempt, policy_context& context) = 0;
};

/// Retries only where another try is likely to work:
/// - on the next node, up to 5 attempts in all, if the connection was lost or the node is overloaded, still
///   joining or broken;
/// - once on the next node if replicas were unavailable, since that is one node's opinion;
/// - once on the same node if a read timed out with enough replicas but no data, or a batch log write did.
[[nodiscard]] policy_factory<retry_policy> default_retry();

}  // namespace cql
