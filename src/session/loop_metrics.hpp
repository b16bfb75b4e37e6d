#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <cql/metrics.hpp>

#include "connection/node_record.hpp"
#include "topology/ring.hpp"

namespace cql::detail {

/// One loop's share of `cql::metrics`.
class loop_metrics {
public:
    /// `records` is indexed like the nodes, with null for one that has no pool.
    void set_nodes(std::shared_ptr<const ring> nodes, std::vector<ref<node_record>> records);
    /// Any thread may call it.
    void add_to(metrics& totals) const;

    latency_counter latency;
    error_counter errors;
    counter retries;
    counter speculations;
    counter over_retry_budget;
    counter queued;

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const ring> nodes_;
    std::vector<ref<node_record>> records_;
};

}  // namespace cql::detail
