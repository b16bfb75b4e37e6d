#include "server/front/sni_proxy.hpp"

namespace cql::server {

/// A client whose handshake is not complete.
class sni_proxy::newcomer final : private io::stream_listener {
public:
    newcomer(sni_proxy& proxy, std::unique_ptr<io::tls::secure_stream> client)
        : proxy_{proxy}, client_{std::move(client)} {
        client_->start(*this);
    }

private:
    void on_connected() override {
        const std::string name = client_->server_name();
        proxy_.route_(name, std::move(client_));
        leave();
    }
    // The node has it by the time that there is anything to read.
    std::span<std::byte> read_space() override { return {}; }
    void on_read(std::size_t /*size*/) override {}
    void on_closed(std::error_code /*cause*/) override { leave(); }

    void leave() {
        proxy_.newcomers_.remove_if([this](const newcomer& each) { return &each == this; });
    }

    sni_proxy& proxy_;
    std::unique_ptr<io::tls::secure_stream> client_;
};

sni_proxy::sni_proxy(io::reactor& loop, const endpoint& address, const tls_options& tls, handler route)
    : tls_{tls, io::tls::role::server},
      route_{std::move(route)},
      acceptor_{loop.listen(address, [this, &loop](std::unique_ptr<io::stream> socket) {
          newcomers_.emplace_back(*this,
                                  std::make_unique<io::tls::secure_stream>(loop, tls_, std::move(socket)));
      })} {}

sni_proxy::~sni_proxy() = default;

}  // namespace cql::server
