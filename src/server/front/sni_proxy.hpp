#pragma once

#include <functional>
#include <list>
#include <memory>

#include "io/tls/secure_stream.hpp"

namespace cql::server {

/// Takes TLS connections at one address, and hands each over with its server name once it is secure.
class sni_proxy {
public:
    using handler = std::function<void(const std::string& server_name, std::unique_ptr<io::stream> client)>;

    sni_proxy(io::reactor& loop, const endpoint& address, const tls_options& tls, handler route);
    sni_proxy(const sni_proxy&) = delete;
    sni_proxy& operator=(const sni_proxy&) = delete;
    ~sni_proxy();

    [[nodiscard]] endpoint address() const { return acceptor_->local_endpoint(); }

private:
    class newcomer;

    io::tls::context tls_;
    handler route_;
    std::list<newcomer> newcomers_;
    std::unique_ptr<io::acceptor> acceptor_;
};

}  // namespace cql::server
