#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <cql/error.hpp>
#include <cql/latency_histogram.hpp>
#include <cql/node.hpp>

namespace cql {

/// What a session has sent to one node. An attempt is one sending of a statement, batch or PREPARE.
struct node_metrics {
    cql::node node;
    std::uint64_t attempts = 0;
    std::map<errc, std::uint64_t>
        errors;                 ///< Attempts that failed, were outrun (`timeout`) or given up (`cancelled`).
    std::uint64_t retries = 0;  ///< Of attempts that failed here.
    std::uint64_t speculations = 0;  ///< Speculative attempts that were sent here.
    latency_histogram latency;       ///< Of the attempts that succeeded.

    // These are as of now.
    std::uint64_t connections = 0;
    std::uint64_t in_flight = 0;
    std::uint64_t orphans = 0;  ///< Stream ids that wait for an answer that nobody wants any more.
};

/// Counts since the session began. They are read while it runs, so they may be a few requests apart.
struct metrics {
    std::uint64_t requests = 0;            ///< Statements, batches and pages that have completed.
    std::map<errc, std::uint64_t> errors;  ///< Those of them that failed.
    latency_histogram latency;             ///< Of those that succeeded, with waiting and retries included.
    std::uint64_t retries = 0;
    std::uint64_t speculations = 0;
    std::uint64_t over_retry_budget = 0;  ///< Retries and speculations that the budget stopped.

    // These are as of now.
    std::uint64_t queued = 0;         ///< Requests that wait for a node to come up or have room.
    std::uint64_t request_bytes = 0;  ///< How much of the request budget is taken.
    std::vector<node_metrics> nodes;  ///< Those that the session wants connections to.
};

/// In Prometheus's text format, with `labels` added to every sample. Throws `errc::invalid_argument` if one
/// has a name that Prometheus does not allow or that the samples use.
[[nodiscard]] std::string to_prometheus(const metrics& values,
                                        const std::map<std::string, std::string>& labels = {});

}  // namespace cql
