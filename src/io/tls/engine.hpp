#pragma once

#include <memory>
#include <optional>
#include <span>

#include <cql/error.hpp>

#include "io/tls/context.hpp"

struct ssl_st;  // NOLINT(readability-identifier-naming): OpenSSL's SSL

namespace cql::io::tls {

/// One end of a TLS connection, with no I/O. After a member has thrown `errc::tls_failed`, `output` may still
/// have the alert to send.
class engine {
public:
    /// A client's if it has a `peer`, and otherwise a server's.
    engine(const std::shared_ptr<ssl_ctx_st>& settings, std::optional<identity> peer);
    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;
    ~engine();

    /// Takes the handshake as far as `input` allows, and returns whether it is complete.
    bool shake_hands();
    /// Returns how much of `space` it filled, which is less than all once `input` is used up.
    std::size_t decrypt(std::span<std::byte> space);
    void encrypt(bytes_view plain);
    void say_goodbye() noexcept;

    /// Whether `decrypt` has anything left to work on.
    [[nodiscard]] bool has_input() const noexcept;
    [[nodiscard]] bool peer_said_goodbye() const noexcept;
    /// What the client sent for SNI.
    [[nodiscard]] std::string server_name() const;

    bytes_view input;            ///< From the peer. It is taken from the front.
    detail::byte_buffer output;  ///< For the peer.

private:
    /// Throws unless the call that gave `status` only lacked input.
    void check(int status);
    [[nodiscard]] std::string explain_failure() const;

    std::optional<identity> peer_;
    ssl_st* link_;
};

}  // namespace cql::io::tls
