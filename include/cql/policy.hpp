#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include <cql/detail/chrono.hpp>
#include <cql/error.hpp>
#include <cql/node.hpp>

namespace cql {

/// Makes one instance of a policy for each loop of a session. Only that loop calls it, so it needs no lock
/// of its own. A policy must not block; if it throws, the request at hand fails with that exception.
template <class Policy>
using policy_factory = std::function<std::unique_ptr<Policy>()>;

/// A factory that constructs each `Policy` from copies of `args`.
template <class Policy, class... Args>
[[nodiscard]] auto make_policy(Args... args) {
    return [... args = std::move(args)] { return std::make_unique<Policy>(args...); };
}

/// How one sending of a request went. Valid only during the call that receives it.
struct finished_attempt {
    const cql::node& node;
    std::chrono::nanoseconds latency;
    /// Null if it succeeded. `errc::timeout` if it had no answer when its request timed out, or when a later
    /// attempt succeeded; `errc::cancelled` if it was given up for another reason, which policies do not hear
    /// of.
    const cql::error* error = nullptr;
    bool speculative = false;
};

/// Ends a `policy_context::watch_attempts` when it is destroyed.
using attempt_watch = std::shared_ptr<const void>;

/// What a policy may know of its loop. Time and chance come from here, so that a simulation can replay them.
class policy_context {
public:
    /// Whether the loop is connected to the node.
    [[nodiscard]] virtual bool is_up(const node& member) const noexcept = 0;
    /// How many of the loop's requests the node has yet to answer.
    [[nodiscard]] virtual std::size_t in_flight(const node& member) const noexcept = 0;

    [[nodiscard]] virtual std::chrono::steady_clock::time_point now() const noexcept = 0;
    [[nodiscard]] virtual std::chrono::system_clock::time_point wall_time() const noexcept = 0;
    /// A number from 0 up to, but not including, `bound`, which must not be 0.
    [[nodiscard]] virtual std::uint64_t random(std::uint64_t bound) noexcept = 0;

    /// Has `handler`, which must not throw, hear of each attempt on this loop.
    [[nodiscard]] virtual attempt_watch watch_attempts(
        std::function<void(const finished_attempt&)> handler) = 0;
    /// Has the load-balancing policy's `update` called again within `delay`, so that it can give other
    /// distances. Connections are then opened and drained to match.
    virtual void reconsider(std::chrono::nanoseconds delay) = 0;
    /// Writes a warning to the session's log.
    virtual void log(std::string_view message) const noexcept = 0;

protected:
    ~policy_context() = default;
};

}  // namespace cql
