#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <cql/expected.hpp>
#include <cql/inet.hpp>

namespace cql {

struct credentials {
    std::string user;
    std::string password;
};

/// Takes an outcome once, at once or later, on any thread. An error fails that one connection, and so does no
/// call within the `connect_timeout`.
template <class T>
using reply_to = std::function<void(expected<T>)>;

/// Asked for each new connection that has to log in, on its loop, so it must not block; with several loops,
/// from several at once.
using credentials_provider = std::function<void(reply_to<credentials>)>;

/// The client's side of one SASL exchange. Its loop calls it, so it must not block. What it throws fails the
/// connection.
class authenticator {
public:
    virtual ~authenticator() = default;

    /// Gives the next token. There is no `challenge` before the first.
    virtual void respond(const std::optional<blob>& challenge, reply_to<blob> reply) = 0;
    /// The node has accepted, with a last token that may be empty. Throw if that does not prove who the node
    /// is.
    virtual void on_success(const blob& /*token*/) {}
};

/// Makes the authenticator for one connection. `server_class` is the Java class that the node names.
using authenticator_factory =
    std::function<std::unique_ptr<authenticator>(const endpoint& node, std::string_view server_class)>;

/// SASL PLAIN, which Cassandra's and ScyllaDB's password logins take.
[[nodiscard]] authenticator_factory password_authenticator(credentials_provider provider);

}  // namespace cql
