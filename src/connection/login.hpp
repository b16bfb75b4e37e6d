#pragma once

#include <memory>

#include "connection/connection.hpp"

namespace cql::detail {

/// The SASL exchange of one connection, which owns it. It ends by failing the connection, or by going on with
/// the handshake.
class login : public std::enable_shared_from_this<login> {
public:
    /// `server_class` is what AUTHENTICATE named.
    static void start(connection& opening, const std::string& server_class);

    explicit login(connection& opening) noexcept : link_{opening} {}

private:
    void guard(const auto& step);
    void respond(const std::optional<blob>& challenge);
    void send(const blob& token);
    void on_answer(const protocol::answer& answer);

    connection& link_;
    std::unique_ptr<authenticator> mechanism_;  ///< Null when the certificate is the login.
    std::size_t tokens_sent_ = 0;
};

}  // namespace cql::detail
