#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <cql/config.hpp>
#include <cql/inet.hpp>
#include <cql/schema_change.hpp>
#include <cql/testing/faults.hpp>
#include <cql/testing/options.hpp>

namespace cql::testing {

/// A Cassandra cluster inside the test's own process, which keeps its data in memory and fails on demand.
/// Link `cqlpp::testing`.
///
/// Nodes are numbered from 0, and listen on 127.0.0.1, 127.0.0.2 and so on. A number that is no node's, or
/// that of one that has left, is an `errc::invalid_argument`.
///
/// Threads: a call blocks until it has taken effect, so it must not come from a session's callback. With
/// sockets any other thread may call; in virtual time, the cluster and its sessions belong to one thread.
class cluster {
public:
    /// Returns once the nodes are listening. Throws `std::system_error` if the port is taken, and the
    /// error of a statement of `init_script` that fails, with its line and column.
    explicit cluster(std::size_t nodes = 1);
    explicit cluster(const cluster_options& options);
    cluster(const cluster&) = delete;
    cluster& operator=(const cluster&) = delete;
    /// Returns once the ports are free. Sessions and futures may outlive the cluster.
    ~cluster();

    /// For `cql::connect`, with the first node that has not left as the contact point. The only way into a
    /// cluster in virtual time. TLS and credentials are for the test to add.
    [[nodiscard]] cql::config config() const;
    /// Such as `cql://127.0.0.1:40123`.
    [[nodiscard]] std::string connection_string() const;
    /// Nodes that have stopped or left count too.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] cql::endpoint endpoint(std::size_t node) const;

    /// Closes the node's sockets, and the others push DOWN. It forgets its prepared statements.
    /// Does nothing if it is stopped.
    void stop(std::size_t node);
    /// The node listens on its port again, and the others push UP. Does nothing if it is running.
    void start(std::size_t node);
    /// Adds a node and returns its number. The others push NEW_NODE and UP.
    std::size_t join(const node_options& options = {});
    /// Stops the node for good and takes it off the ring. The others push REMOVED_NODE. The last cannot
    /// leave.
    void leave(std::size_t node);
    /// The node leaves, and one with its options and tokens but a new host id joins, at a new address unless
    /// `same_address`. Returns the new node's number.
    std::size_t replace(std::size_t node, bool same_address = false);
    /// Stops the node, and starts it at a new address, which it returns. It keeps its host id and tokens.
    cql::endpoint change_address(std::size_t node);

    /// Stops the node, and starts it with that many shards.
    void reshard(std::size_t node, std::size_t shards);
    /// These three throw `errc::invalid_argument` unless the table has tablets. As in ScyllaDB, clients are
    /// not told. Halves stay where the whole was, and a pair where its second half was.
    void split_tablets(const std::string& keyspace, const std::string& table);
    void merge_tablets(const std::string& keyspace, const std::string& table);
    /// Gives the tablet of `position`, or else each, other nodes or shards, if there are any.
    void move_tablets(const std::string& keyspace, const std::string& table,
                      const std::optional<token>& position = {});
    /// Since the cluster started.
    [[nodiscard]] routing_counts routing() const;

    /// For logins from now on; with none, they are not asked for.
    void set_login(std::optional<credentials> login);
    /// Its next EXECUTE of each statement gets UNPREPARED.
    void forget_prepared(std::size_t node);
    /// While it lags, every node reports the schema version that this one had when it began to.
    void lag_schema(std::size_t node, bool lagging = true);

    /// While this is on, the events that nodes would push are lost.
    void withhold_events(bool on = true);
    /// Has every running node push an event, true or not, even while events are withheld.
    void send_event(node_event what, const cql::endpoint& about);
    void send_event(const schema_change& change);

    /// These four need virtual time, and throw `errc::invalid_argument` with sockets.
    /// Lets time pass, with all that happens in it.
    void advance(std::chrono::nanoseconds time);
    /// A callback may call it too.
    [[nodiscard]] std::chrono::steady_clock::time_point now() const;
    /// While this is on, nothing gets through between clients and the node's present address, and nobody is
    /// told. What was sent meanwhile arrives afterwards. The other nodes still count it as up.
    void partition(std::size_t node, bool on = true);
    /// Sets what a host name resolves to; with no addresses, it is unknown.
    void set_host(const std::string& name, std::vector<inet> addresses);

    /// Starts or stops keeping the requests that nodes receive, including those that faults hit.
    void record_requests(bool on = true);
    /// Those kept since the last call, in the order of their arrival.
    [[nodiscard]] std::vector<received_request> take_requests();

    /// Returns a number for `fault_hits`.
    std::size_t add_fault(fault rule);
    /// How many requests it has been applied to, also after `clear_faults`.
    [[nodiscard]] std::size_t fault_hits(std::size_t fault) const;
    /// Answers that are held stay so.
    void clear_faults();
    /// Sends the answers that `hold` has kept, each connection's in order, and ends `stop_reading`.
    void release_held();

private:
    struct state;
    std::unique_ptr<state> state_;
};

}  // namespace cql::testing
