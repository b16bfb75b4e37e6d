#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cql/authentication.hpp>
#include <cql/consistency.hpp>
#include <cql/detail/chrono.hpp>
#include <cql/load_balancing.hpp>
#include <cql/observer.hpp>
#include <cql/reconnection.hpp>
#include <cql/retry.hpp>
#include <cql/speculation.hpp>
#include <cql/tls.hpp>
#include <cql/trace.hpp>

namespace spdlog {
class logger;
}

namespace cql {

namespace io {
class runtime;
}

namespace detail {

struct settings {
    std::vector<std::string> contact_points{"127.0.0.1"};
    std::string keyspace;
    std::string local_datacenter;
    std::optional<protocol_version> protocol;
    cql::compression compression = cql::compression::none;
    std::optional<std::vector<std::string>> schema_keyspaces;
    bool idempotent = false;
    cql::consistency consistency = cql::consistency::local_quorum;
    cql::consistency serial_consistency = cql::consistency::serial;
    std::int32_t page_size = 5000;
    std::chrono::nanoseconds timeout = std::chrono::seconds{12};
    std::chrono::nanoseconds connect_timeout = std::chrono::seconds{5};
    std::chrono::nanoseconds heartbeat_interval = std::chrono::seconds{30};
    std::chrono::nanoseconds schema_agreement_timeout = std::chrono::seconds{10};
    std::chrono::nanoseconds refresh_interval = std::chrono::minutes{5};
    bool connect_in_background = false;
    double retry_budget = 0.1;
    std::size_t connections_per_node = 1;
    std::size_t request_budget = std::size_t{64} << 20;
    std::size_t max_request_size = std::size_t{16} << 20;
    std::size_t requests_per_connection = 2048;
    std::size_t io_threads = 1;
    std::chrono::nanoseconds busy_poll{};
    policy_factory<load_balancing_policy> load_balancing;
    policy_factory<retry_policy> retry;
    policy_factory<reconnection_policy> reconnection;
    policy_factory<speculation_policy> speculation;
    address_translator translate_address;
    std::optional<tls_options> tls;
    std::optional<cql::credentials> credentials;  ///< At most one of these two.
    authenticator_factory authenticator;
    request_observer observer;
    std::optional<std::chrono::nanoseconds> slow_query_threshold;
    double trace_fraction = 0;
    std::function<void(const trace&)> on_sampled_trace;
    std::shared_ptr<spdlog::logger> logger;
    std::shared_ptr<io::runtime> runtime;
};

}  // namespace detail

/// How to connect. A setting that makes no sense fails `connect` with `errc::bad_config`.
class config {
public:
    config() = default;
    /// `cql://[user:password@]host[:port][,host…][/keyspace][?setting=value[&…]]`, or `cqls://` for TLS.
    /// Throws `errc::bad_config`.
    explicit config(std::string_view connection_string);

    /// Each is `host` or `host:port`, with IPv6 addresses in brackets if a port follows. The port is 9042
    /// unless given. One that answers is enough: the other nodes are discovered.
    config& contact_points(std::vector<std::string> hosts);
    /// For names without one. Exact in letter case, and fixed for the session's life.
    config& keyspace(std::string name);
    /// For the default load balancing; needed if the contact points are in several datacenters.
    config& local_datacenter(std::string name);
    /// For nodes behind NAT or a proxy. It is called for every node whenever the cluster is read, on a loop
    /// or a thread of the session's, one call at a time.
    config& translate_address(address_translator translator);

    config& tls(tls_options options = {});
    /// These three replace each other. They are used with the nodes that ask for a login.
    config& credentials(std::string user, std::string password);
    config& credentials(credentials_provider provider);
    config& authenticator(authenticator_factory mechanism);

    /// Has `connect` give the session at once, and look for the cluster until it is there. Requests wait for
    /// it within their timeouts; see also `session::ready`.
    config& connect_in_background(bool on = true);
    /// Uses this version or fails, instead of the highest that each node speaks.
    config& protocol(protocol_version version);

    /// Used with each node that offers it. With Snappy, which v5 lacks, the protocol is negotiated from v4
    /// down.
    config& compression(cql::compression method);
    /// Limits the tables, types and functions in `metadata()` to these keyspaces. Routing is not affected.
    config& schema_keyspaces(std::vector<std::string> names);

    /// These five are the defaults of the options of the same names. A SELECT is idempotent in any case.
    config& idempotent(bool harmless = true);
    config& consistency(cql::consistency level);
    config& serial_consistency(cql::consistency level);
    config& page_size(std::int32_t rows);
    config& timeout(std::chrono::nanoseconds limit);

    /// For opening a connection, handshake included, and for the answer to a heartbeat.
    config& connect_timeout(std::chrono::nanoseconds limit);
    /// How long a connection may be silent before it is tested.
    config& heartbeat_interval(std::chrono::nanoseconds idle);
    /// How often the nodes and the schema version are read although no event asked for it. Events can be
    /// lost.
    config& refresh_interval(std::chrono::nanoseconds interval);
    /// How long a schema change waits for the live nodes to agree, within its own timeout.
    config& schema_agreement_timeout(std::chrono::nanoseconds limit);

    /// The bytes that requests may hold from `execute` to completion. Past it they fail as
    /// `errc::overloaded`.
    config& request_budget(std::size_t bytes);
    /// A larger request fails as `errc::request_too_large` without being sent. The default is Cassandra's own
    /// limit.
    config& max_request_size(std::size_t bytes);
    /// How many requests one connection carries at once, up to 32,000. The rest wait their turn.
    config& requests_per_connection(std::size_t count);
    /// For each loop, up to 64. A request takes the least busy.
    config& connections_per_node(std::size_t count);
    /// Each has its own loop, with its own connections to every node.
    config& io_threads(std::size_t count);
    /// Has each of those keep polling for this long after its last work, instead of sleeping: a core for
    /// each, for less latency.
    config& busy_poll(std::chrono::nanoseconds limit);

    config& load_balancing(policy_factory<load_balancing_policy> policy);
    config& retry(policy_factory<retry_policy> policy);
    config& reconnection(policy_factory<reconnection_policy> policy);
    config& speculation(policy_factory<speculation_policy> policy);
    /// Limits the retries and speculative attempts that do not help to this fraction of recent requests, and
    /// ten a second for each loop. Past that a request fails with the error that it has, or waits for its
    /// answer.
    config& retry_budget(double fraction);

    /// Traces a random `fraction` (0 to 1) of the requests that do not set `traced`, and gives the traces of
    /// those that succeed to `handler`, on their loops. Sampling pauses while a loop is fetching 64 traces.
    config& sample_traces(double fraction, std::function<void(const trace&)> handler);

    config& observer(request_observer on_request);
    /// Logs each request that takes this long, as a warning, with `?` for its literals.
    config& slow_query_threshold(std::chrono::nanoseconds limit);
    /// It must be thread-safe. Without one, warnings go to standard error.
    config& logger(std::shared_ptr<spdlog::logger> sink);
    /// Where the loops run instead of on threads of their own: see `asio_runtime` and `uv_runtime`.
    config& runtime(std::shared_ptr<io::runtime> loops);

    [[nodiscard]] const detail::settings& values() const noexcept { return values_; }

private:
    detail::settings values_;
};

/// A connection string with the settings that differ from their defaults, and `***` for secrets.
[[nodiscard]] std::string to_string(const config& settings);
std::ostream& operator<<(std::ostream& out, const config& settings);

}  // namespace cql
