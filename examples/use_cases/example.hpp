// What the use cases share: a cluster to run on, and a check of their results.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace example {

inline void check(bool holds, const std::string& claim) {
    if (!holds) throw std::runtime_error{"it is not so that " + claim};
    std::cout << "ok: " << claim << '\n';
}

/// Calls `use_case` with a session in a new keyspace, which is dropped afterwards. The cluster is the one in
/// the connection string `argv[1]`, or else a reference cluster inside this process.
inline int run(int argc, char** argv, const std::function<void(const cql::session&)>& use_case) try {
    std::optional<cql::testing::cluster> embedded;
    cql::config config = argc > 1 ? cql::config{argv[1]} : embedded.emplace(3).config();

    const cql::session admin = cql::connect(config).get();
    const std::string keyspace = "example_" + to_string(cql::uuid::random()).substr(0, 8);
    const cql::metadata cluster = admin.metadata();
    std::ptrdiff_t replicas = 3;  // In each datacenter, so no more than the smallest has nodes.
    for (const cql::node& each : cluster.nodes())
        replicas =
            std::min(replicas, std::ranges::count(cluster.nodes(), each.datacenter, &cql::node::datacenter));
    admin
        .execute("CREATE KEYSPACE " + keyspace + " WITH replication = {'class': 'NetworkTopologyStrategy', " +
                 "'replication_factor': " + std::to_string(replicas) + "}")
        .get();

    std::exception_ptr failure;
    try {
        use_case(cql::connect(config.keyspace(keyspace)).get());
    } catch (...) {
        failure = std::current_exception();
    }
    admin.execute("DROP KEYSPACE " + keyspace).get();
    if (failure) std::rethrow_exception(failure);
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

}  // namespace example
