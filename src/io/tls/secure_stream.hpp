#pragma once

#include <memory>

#include "io/reactor.hpp"
#include "io/tls/context.hpp"

namespace cql::io::tls {

/// TLS over a stream of any reactor. Its listener hears `on_connected` once the handshake is complete, also
/// on the accepting side, and may then `start` it again with another listener.
class secure_stream final : public stream {
public:
    /// As `reactor::connect`.
    secure_stream(reactor& loop, context& settings, const endpoint& peer, std::uint16_t source_port,
                  identity expected, stream_listener& listener);
    /// Over a stream that was accepted, and has not been started.
    secure_stream(reactor& loop, context& settings, std::unique_ptr<stream> accepted);
    ~secure_stream() override;

    void write(bytes_view bytes) override;
    [[nodiscard]] std::size_t backlog() const noexcept override;
    void start(stream_listener& listener) override;
    void pause_reading() noexcept override;
    void resume_reading() override;

    /// What the client sent for SNI.
    [[nodiscard]] std::string server_name() const;

private:
    class filter;

    detail::ref<filter> filter_;
};

}  // namespace cql::io::tls
