#pragma once

#include <cstddef>
#include <optional>

#include <cql/detail/chrono.hpp>
#include <cql/policy.hpp>

namespace cql {

/// Decides when a request that has no answer yet is also sent to another node. The first success counts.
/// Only idempotent reads and writes, and PREPAREs, are sent so, and within the session's retry budget.
class speculation_policy {
public:
    virtual ~speculation_policy() = default;

    /// Asked whenever such a request is sent: how long to wait before one more speculative attempt, when
    /// there have been `so_far`. Empty for no more.
    [[nodiscard]] virtual std::optional<std::chrono::nanoseconds> delay(std::size_t so_far,
                                                                        policy_context& context) = 0;
};

[[nodiscard]] policy_factory<speculation_policy> no_speculation();

/// Tries up to `extra_nodes` more nodes, `delay` apart. Throws `errc::bad_config` if that is negative.
[[nodiscard]] policy_factory<speculation_policy> constant_speculation(
    std::chrono::nanoseconds delay = std::chrono::seconds{2}, std::size_t extra_nodes = 1);

/// The same with the time that `percent` of the loop's last thousand or so attempts kept to, at least a
/// millisecond; until there have been a hundred, two seconds. Throws `errc::bad_config` unless `percent` is
/// from 50 to 100.
[[nodiscard]] policy_factory<speculation_policy> percentile_speculation(double percent = 99,
                                                                        std::size_t extra_nodes = 1);

}  // namespace cql
