#pragma once

#include <memory>
#include <vector>

#include <cql/testing/options.hpp>

#include "server/front/event.hpp"
#include "server/front/shared_state.hpp"

namespace cql::server {

class node_server;
class sni_proxy;

/// The reference server: any number of nodes over one database, all on one loop. Only that loop may create,
/// call or destroy it. The members are those of `testing::cluster`.
class cluster {
public:
    /// Throws `errc::invalid_argument` for options that make no cluster, and `std::system_error` if the
    /// port is taken.
    cluster(io::reactor& loop, const testing::cluster_options& options, benchmark_options benchmark = {});
    cluster(const cluster&) = delete;
    cluster& operator=(const cluster&) = delete;
    ~cluster();

    [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
    [[nodiscard]] cql::endpoint endpoint(std::size_t node) const;
    /// Of the proxy, or else of the first node that has not left.
    [[nodiscard]] cql::endpoint contact_point() const;

    void stop(std::size_t node);
    void start(std::size_t node);
    std::size_t join(const testing::node_options& options);
    void leave(std::size_t node);
    std::size_t replace(std::size_t node, bool same_address);
    cql::endpoint change_address(std::size_t node);

    void reshard(std::size_t node, std::size_t shards);
    void split_tablets(std::string_view keyspace, std::string_view name);
    void merge_tablets(std::string_view keyspace, std::string_view name);
    void move_tablets(std::string_view keyspace, std::string_view name,
                      const std::optional<token>& position = {});
    [[nodiscard]] testing::routing_counts routing() const noexcept { return shared_.routing; }

    void set_login(std::optional<credentials> login) { shared_.login = std::move(login); }
    void forget_prepared(std::size_t node);
    void lag_schema(std::size_t node, bool lagging);
    void withhold_events(bool on) noexcept { withholds_events_ = on; }
    void send_event(const event& news);

    [[nodiscard]] server::monitor& monitor() noexcept { return shared_.monitor; }
    void release_held();

private:
    void claim_free_port(std::size_t nodes);
    void start_proxy();
    void check_exists(std::size_t node) const;
    void check_shards(std::size_t shards) const;
    [[nodiscard]] table& table_with_tablets(std::string_view keyspace, std::string_view name);
    [[nodiscard]] cql::endpoint new_endpoint();
    [[nodiscard]] std::vector<token> tokens_for(const testing::node_options& options) const;
    std::size_t add(testing::node_options options, const cql::endpoint& address);
    void remove(std::size_t node);
    void set_status(std::size_t node, bool up);
    void announce_node(testing::node_event what, std::size_t node);
    void announce(const event& news);

    shared_state shared_;
    std::uint64_t token_seed_;
    protocol_version max_protocol_;
    std::size_t shards_;
    std::optional<tls_options> tls_;
    std::uint16_t port_;
    std::size_t addresses_used_ = 0;
    bool withholds_events_ = false;
    std::unique_ptr<io::acceptor> port_claim_;
    std::vector<std::unique_ptr<node_server>> nodes_;
    std::unique_ptr<sni_proxy> proxy_;
};

}  // namespace cql::server
