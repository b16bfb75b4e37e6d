#pragma once

#include <memory>

#include <cql/testing.hpp>

#include "io/sim/simulator.hpp"
#include "testing/hosted_cluster.hpp"

namespace cql::testing {

struct cluster::state {
    explicit state(const cluster_options& options);
    /// Throws with real sockets.
    [[nodiscard]] io::simulator& virtual_world() const;

    std::shared_ptr<io::simulator> simulator;  ///< Null with real sockets.
    hosted_cluster hosted;
};

}  // namespace cql::testing
