#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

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

protected:
    ~policy_context() = default;
};

}  // namespace cql
