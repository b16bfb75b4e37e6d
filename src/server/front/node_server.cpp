#include "server/front/node_server.hpp"

#include <algorithm>

#include "io/tls/secure_stream.hpp"
#include "server/front/scylla.hpp"

namespace cql::server {

using testing::shard_access;

void node_server::start(const endpoint& address) {
    acceptor_ = shared_.loop.listen(address, [this](std::unique_ptr<io::stream> socket) {
        secure_and_accept(std::move(socket), std::nullopt);
    });
    if (*options_.shards != 0 && options_.shard_access < shard_access::no_port)
        shard_acceptor_ =
            shared_.loop.listen({address.address, 0}, std::bind_front(&node_server::on_shard_port, this));
}

void node_server::stop() noexcept {
    acceptor_.reset();
    shard_acceptor_.reset();
    firewalled_.clear();
    connections_.clear();
    coordinator_.statements().clear();
}

void node_server::push(const event& news) {
    for (auto& [id, client] : connections_) client.push(news);
}

void node_server::release_held() {
    for (auto next = connections_.begin(); next != connections_.end();) {
        (next++)->second.release_held();  // It may end.
    }
}

void node_server::on_shard_port(std::unique_ptr<io::stream> socket) {
    if (options_.shard_access == shard_access::firewalled) return firewalled_.push_back(std::move(socket));
    const std::size_t source_port =
        socket->peer_port() + (options_.shard_access == shard_access::behind_nat ? 1 : 0);
    secure_and_accept(std::move(socket), source_port % *options_.shards);
}

void node_server::secure_and_accept(std::unique_ptr<io::stream> socket, std::optional<std::size_t> shard) {
    if (tls_) socket = std::make_unique<io::tls::secure_stream>(shared_.loop, *tls_, std::move(socket));
    accept(std::move(socket), shard);
}

std::size_t node_server::next_shard() const {
    if (options_.shard_access == shard_access::first_only) return 0;
    std::vector<std::size_t> served(*options_.shards);
    for (const auto& [id, client] : connections_) ++served[client.shard()];
    return std::ranges::min_element(served) - served.begin();
}

void node_server::accept(std::unique_ptr<io::stream> socket, std::optional<std::size_t> shard) {
    protocol::extensions offer;
    if (*options_.shards != 0) {
        offer = scylla_offer(static_cast<std::uint16_t>(shard ? *shard : next_shard()),
                             static_cast<std::uint16_t>(*options_.shards),
                             shard_acceptor_ ? shard_acceptor_->local_endpoint().port : 0);
    }
    const std::size_t id = ++shared_.connections_accepted;
    connections_.try_emplace(
        id, shared_, coordinator_, options_, id, std::move(socket), [this, id] { connections_.erase(id); },
        offer);
}

}  // namespace cql::server
