#pragma once

#include <cstdint>
#include <functional>
#include <string>

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's SSL_CTX

namespace cql {

/// Certificates or a key, in PEM.
struct pem {
    /// It is read again, for new connections, whenever it has changed. These two throw `errc::bad_config` for
    /// an empty string, which would otherwise mean "the default".
    [[nodiscard]] static pem file(std::string path);
    [[nodiscard]] static pem text(std::string content);

    [[nodiscard]] bool empty() const noexcept { return path.empty() && content.empty(); }
    /// A mistake, after which the path is a secret.
    [[nodiscard]] bool has_pem_as_path() const noexcept { return path.contains("-----BEGIN"); }

    std::string path{};
    std::string content{};
};

enum class tls_verification : std::uint8_t {
    full,   ///< The chain, and that the certificate names the node.
    chain,  ///< Anyone with a certificate from a trusted authority can pose as a node.
    none,   ///< Anyone can.
};

/// TLS 1.2 or 1.3. A node's certificate must name its address, a contact point, or `server_name`. An
/// address that a name resolved to counts only with a `ca`.
struct tls_options {
    /// The authorities to trust; without any, the system's.
    pem ca{};
    /// For mutual TLS: the client's own, followed by any intermediate ones.
    pem certificate{};
    /// Unless it is in with the certificate.
    pem key{};
    std::string key_password{};
    /// Sent for SNI, instead of the name of a contact point.
    std::string server_name{};
    tls_verification verify = tls_verification::full;
    /// Has the last word on the `SSL_CTX`, each time that one is made.
    std::function<void(ssl_ctx_st&)> customize{};
};

}  // namespace cql
