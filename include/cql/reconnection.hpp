#pragma once

#include <cstddef>

#include <cql/detail/chrono.hpp>
#include <cql/policy.hpp>

namespace cql {

/// Spaces out the attempts to get a lost connection back. They go on for as long as the node is in the
/// cluster, and an event that says it is up cuts a wait short.
class reconnection_policy {
public:
    virtual ~reconnection_policy() = default;

    /// How long to wait before the `attempt`th try, counting from 1.
    [[nodiscard]] virtual std::chrono::nanoseconds delay(std::size_t attempt, policy_context& context) = 0;
};

/// Always waits `delay`. Throws `errc::bad_config` unless that is above zero.
[[nodiscard]] policy_factory<reconnection_policy> constant_reconnection(std::chrono::nanoseconds delay);

/// Doubles the delay from `first` up to `longest`, and takes a random time between half of it and all of it,
/// so that clients do not return in step. Throws `errc::bad_config` unless 0 < `first` <= `longest`.
[[nodiscard]] policy_factory<reconnection_policy> exponential_reconnection(
    std::chrono::nanoseconds first = std::chrono::milliseconds{100},
    std::chrono::nanoseconds longest = std::chrono::seconds{10});

}  // namespace cql
