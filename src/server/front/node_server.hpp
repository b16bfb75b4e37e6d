#pragma once

#include <map>
#include <memory>

#include "io/tls/context.hpp"
#include "server/front/connection.hpp"

namespace cql::server {

/// What one node does not share with the others: its sockets and its prepared statements.
class node_server {
public:
    /// It is stopped until `start`. `options` must have a `max_protocol` and `shards`.
    node_server(shared_state& shared, std::size_t index, testing::node_options options)
        : shared_{shared}, options_{std::move(options)}, coordinator_{shared, index} {
        if (options_.tls) tls_.emplace(*options_.tls, io::tls::role::server);
    }
    node_server(const node_server&) = delete;
    node_server& operator=(const node_server&) = delete;

    [[nodiscard]] const testing::node_options& options() const noexcept { return options_; }
    [[nodiscard]] bool is_running() const noexcept { return acceptor_ != nullptr; }
    /// Throws `std::system_error` if `address` is taken.
    void start(const endpoint& address);
    /// Closes its sockets, and forgets its prepared statements.
    void stop() noexcept;
    /// Only while it is stopped.
    void set_shards(std::size_t shards) noexcept { options_.shards = shards; }

    [[nodiscard]] prepared_cache& statements() noexcept { return coordinator_.statements(); }
    void push(const event& news);
    void release_held();
    /// Serves a client, behind any TLS, on `shard` or else on the one that the ordinary port would give.
    void accept(std::unique_ptr<io::stream> socket, std::optional<std::size_t> shard = {});

private:
    void secure_and_accept(std::unique_ptr<io::stream> socket, std::optional<std::size_t> shard);
    void on_shard_port(std::unique_ptr<io::stream> socket);
    [[nodiscard]] std::size_t next_shard() const;

    shared_state& shared_;
    testing::node_options options_;
    coordinator coordinator_;
    std::optional<io::tls::context> tls_;
    std::map<std::size_t, connection> connections_;
    std::unique_ptr<io::acceptor> acceptor_;
    std::unique_ptr<io::acceptor> shard_acceptor_;
    std::vector<std::unique_ptr<io::stream>> firewalled_;
};

}  // namespace cql::server
