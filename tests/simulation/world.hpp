#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/captured_log.hpp"
#include "support/failures.hpp"

namespace test {

using namespace std::chrono_literals;
using cql::testing::request_kind;

inline constexpr std::string_view insert_text = "INSERT INTO ks.t (k, v) VALUES (?, ?)";
inline constexpr std::string_view select_text = "SELECT v FROM ks.t WHERE k = ?";

/// A reference cluster in virtual time with the table `ks.t (k int PRIMARY KEY, v text)`, which records the
/// requests that it gets.
class world {
public:
    explicit world(std::size_t nodes = 3, int replicas = 1)
        : world{{.nodes = std::vector<cql::testing::node_options>(nodes)}, replicas} {}
    explicit world(cql::testing::cluster_options options, int replicas = 1);
    world(const world&) = delete;
    world& operator=(const world&) = delete;
    ~world();

    /// The cluster's, logging to `log`.
    [[nodiscard]] cql::config config() const { return cluster.config().logger(log.logger()); }
    cql::session connect() { return connect(config()); }
    /// A session for which every node that it uses knows `insert_text` and `select_text`. It is closed at the
    /// end.
    cql::session connect(const cql::config& settings);

    /// Has the next `times` EXECUTEs, on any node, meet `action`.
    void on_execute(cql::testing::fault_action action, std::optional<std::size_t> times = 1) {
        cluster.add_fault({{.kind = request_kind::execute, .times = times}, std::move(action)});
    }
    /// The requests of one kind since the last call, in order.
    std::vector<cql::testing::received_request> take(request_kind kind = request_kind::execute);
    /// The nodes that got those EXECUTEs.
    std::vector<std::size_t> take_coordinators();

    /// The nodes that `read_all` goes to.
    std::set<std::size_t> readers(const cql::session& db);
    /// What `db` counts for a node that it has a pool for.
    [[nodiscard]] cql::node_metrics metrics_of(const cql::session& db, std::size_t node) const;

    captured_log log;
    cql::testing::cluster cluster;

private:
    std::vector<cql::session> sessions_;
};

/// A session's node events as text, such as `up 127.0.0.2`.
class node_events {
public:
    explicit node_events(const cql::session& db);

    /// Those since the last call.
    std::vector<std::string> take() { return std::exchange(seen_, {}); }

private:
    std::vector<std::string> seen_;
    cql::subscription watching_;
};

using lines = std::vector<std::string>;
using node_set = std::set<std::size_t>;

inline node_set distinct(const std::vector<std::size_t>& nodes) { return {nodes.begin(), nodes.end()}; }

/// Reads each of the rows that `world::connect` wrote, one after the other, and checks it.
void read_all(const cql::session& db);

inline cql::testing::reply_error server_says(cql::errc code, cql::server_details details = {}) {
    details.code = static_cast<std::int32_t>(code) - static_cast<std::int32_t>(cql::errc::server_error);
    return {std::move(details)};
}

}  // namespace test
