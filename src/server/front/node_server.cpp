#include "server/front/node_server.hpp"

#include "io/tls/secure_stream.hpp"

namespace cql::server {

void node_server::start(const endpoint& address) {
    acceptor_ = shared_.loop.listen(address, [this](std::unique_ptr<io::stream> socket) {
        accept(tls_ ? std::make_unique<io::tls::secure_stream>(shared_.loop, *tls_, std::move(socket))
                    : std::move(socket));
    });
}

void node_server::stop() noexcept {
    acceptor_.reset();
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

void node_server::accept(std::unique_ptr<io::stream> socket) {
    const std::size_t id = ++shared_.connections_accepted;
    connections_.try_emplace(id, shared_, coordinator_, options_, id, std::move(socket),
                             [this, id] { connections_.erase(id); });
}

}  // namespace cql::server
