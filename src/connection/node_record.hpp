#pragma once

#include <cql/detail/recycler.hpp>
#include <cql/node.hpp>

#include "base/counters.hpp"

namespace cql::detail {

/// One loop's dealings with one node. Its connections share it, also those that outlast their pool. The
/// counters are those of `node_metrics`.
struct node_record final : ref_counted {
    explicit node_record(const uuid& id) noexcept : host_id{id} {}

    void count_attempt() noexcept {
        ++attempts;
        ++in_flight;
    }
    void count_end(std::chrono::nanoseconds taken, const error* failure) {
        --in_flight;
        failure ? errors.add(*failure) : latency.add(taken);
    }

    const uuid host_id;
    /// In the loop's snapshot; null once the node has no pool. Only the loop may use it.
    const node* member = nullptr;
    node last_known;  ///< The same, for observers of the attempts that outlast it.

    counter attempts;
    counter in_flight;
    counter retries;
    counter speculations;
    counter connections;
    counter orphans;
    error_counter errors;
    latency_counter latency;
};

}  // namespace cql::detail
