#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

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
    bool downgraded = false;  ///< `consistency` is what an earlier decision asked for.
};

struct retry_decision {
    enum class verb : std::uint8_t { fail, same_node, next_node };

    static const retry_decision fail;
    /// Or the next, if that one is down.
    static const retry_decision same_node;
    /// One that has not refused it. With none up it fails, or if none refused, waits.
    static const retry_decision next_node;

    /// The same with another consistency level from now on, which the result then reports. A change to or
    /// from a serial level fails the request instead.
    [[nodiscard]] constexpr retry_decision at(cql::consistency level) const noexcept {
        return {action, level};
    }

    friend bool operator==(const retry_decision&, const retry_decision&) = default;

    verb action = verb::fail;
    std::optional<cql::consistency> consistency{};
};

inline constexpr retry_decision retry_decision::fail{verb::fail};
inline constexpr retry_decision retry_decision::same_node{verb::same_node};
inline constexpr retry_decision retry_decision::next_node{verb::next_node};

/// Decides what follows a failed attempt, within the request's deadline and the session's retry budget.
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
/// - on the same node, up to 3 attempts in all, if replicas did not answer it in time.
[[nodiscard]] policy_factory<retry_policy> default_retry();

/// Never retries.
[[nodiscard]] policy_factory<retry_policy> fallthrough_retry();

/// Like `default_retry`, but when too few replicas are up or answer in time, tries once more at the highest
/// level that those can meet. A read may then miss a write that was acknowledged; `info().downgraded` tells.
/// A local level stays local, and a serial one is never lowered.
[[nodiscard]] policy_factory<retry_policy> downgrading_retry();

/// Does what `child` does, and logs each retry that it asks for.
[[nodiscard]] policy_factory<retry_policy> logging_retry(policy_factory<retry_policy> child);

}  // namespace cql
