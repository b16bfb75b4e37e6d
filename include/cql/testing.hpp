#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <cql/config.hpp>
#include <cql/inet.hpp>
#include <cql/testing/faults.hpp>
#include <cql/testing/options.hpp>

namespace cql::testing {

/// A Cassandra cluster inside the test's own process, which keeps its data in memory and fails on demand.
/// Link `cqlpp::testing`.
///
/// Nodes are numbered from 0, and listen on 127.0.0.1, 127.0.0.2 and so on. A number that is no node's is
/// an `errc::invalid_argument`.
///
/// Threads: a call blocks until it has taken effect, so it must not come from a session's callback. With
/// sockets any other thread may call; in virtual time, the cluster and its sessions belong to one thread.
class cluster {
public:
    /// Returns once the nodes are listening. Throws `std::system_error` if the port is taken.
    explicit cluster(std::size_t nodes = 1);
    explicit cluster(const cluster_options& options);
    cluster(const cluster&) = delete;
    cluster& operator=(const cluster&) = delete;
    /// Returns once the ports are free. Sessions and futures may outlive the cluster.
    ~cluster();

    /// For `cql::connect`, with node 0 as the contact point. The only way into a cluster in virtual time.
    [[nodiscard]] cql::config config() const;
    /// Such as `cql://127.0.0.1:40123`.
    [[nodiscard]] std::string connection_string() const;
    /// Stopped nodes count too.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] cql::endpoint endpoint(std::size_t node) const;

    /// Closes the node's sockets, and the others push DOWN. It forgets its prepared statements.
    /// Does nothing if it is stopped.
    void stop(std::size_t node);
    /// The node listens on its port again, and the others push UP. Does nothing if it is running.
    void start(std::size_t node);
    /// Adds a node and returns its number. The others push NEW_NODE and UP.
    std::size_t join(const node_options& options = {});

    /// Lets virtual time pass, with all that happens in it. Throws `errc::invalid_argument` with sockets.
    void advance(std::chrono::nanoseconds time);

    /// Starts or stops keeping the requests that nodes receive, including those that faults hit.
    void record_requests(bool on = true);
    /// Those kept since the last call, in the order of their arrival.
    [[nodiscard]] std::vector<received_request> take_requests();

    void add_fault(fault rule);
    /// Answers that are held stay so.
    void clear_faults();
    /// Sends the answers that `hold` has kept, each connection's in order.
    void release_held();

private:
    struct state;
    std::unique_ptr<state> state_;
};

}  // namespace cql::testing
