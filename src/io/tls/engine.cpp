#include "io/tls/engine.hpp"

#include <algorithm>
#include <cstring>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/text.hpp"
#include "io/threads.hpp"

namespace cql::io::tls {
namespace {

engine& owner_of(BIO* buffers) noexcept { return *static_cast<engine*>(BIO_get_data(buffers)); }

int read_input(BIO* buffers, char* space, std::size_t room, std::size_t* taken) {
    bytes_view& input = owner_of(buffers).input;
    BIO_clear_retry_flags(buffers);
    *taken = std::min(room, input.size());
    if (*taken == 0) {
        BIO_set_retry_read(buffers);
        return 0;
    }
    std::memcpy(space, input.data(), *taken);
    input = input.subspan(*taken);
    return 1;
}

int write_output(BIO* buffers, const char* bytes, std::size_t size, std::size_t* written) {
    owner_of(buffers).output.append(detail::as_bytes({bytes, size}));
    *written = size;
    return 1;
}

/// A BIO on the engine's own buffers, which spares the two copies of OpenSSL's memory BIOs.
const BIO_METHOD* in_memory() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "cqlpp");
        BIO_meth_set_read_ex(made, read_input);
        BIO_meth_set_write_ex(made, write_output);
        BIO_meth_set_ctrl(
            made, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH ? 1 : 0; });
        return made;
    }();
    return method;
}

std::string explain_certificate(long problem, const identity& wanted) {
    switch (problem) {
        case X509_V_ERR_CERT_HAS_EXPIRED: return "the node's certificate, or its authority's, has expired";
        case X509_V_ERR_CERT_NOT_YET_VALID:
            return "the node's certificate is not valid yet; check the clocks";
        case X509_V_ERR_HOSTNAME_MISMATCH: {
            std::vector<std::string> all = wanted.names;
            for (const inet& address : wanted.addresses) all.push_back(to_string(address));
            return fmt::format(
                "the node's certificate has the wrong name: expected one of {}; if it is right, give "
                "its name as the TLS server_name",
                detail::join(all, std::identity{}));
        }
        case X509_V_ERR_CERT_SIGNATURE_FAILURE:
        case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
        case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
        case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
        case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
            return "the node's certificate is from an unknown authority; give that authority's as the TLS ca";
        default:
            return fmt::format("the node's certificate is refused: {}",
                               X509_verify_cert_error_string(problem));
    }
}

/// What to do about one of OpenSSL's reasons, if that is known.
std::string_view advice_for(int reason) noexcept {
    switch (reason) {
        case SSL_R_WRONG_VERSION_NUMBER:
        case SSL_R_PACKET_LENGTH_TOO_LONG:
            return "the node does not speak TLS on this port; use cql://, or its port for TLS";
        case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED: return "the node requires a client certificate";
        case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
        case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
        case SSL_R_SSLV3_ALERT_CERTIFICATE_REVOKED:
        case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
        case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
            return "the node rejected the client certificate, or the lack of one";
        case SSL_R_TLSV1_ALERT_INTERNAL_ERROR:
            return "the node gave up, as Cassandra does when it rejects a client certificate";
        case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
            return "the node wants a client certificate, or other ciphers";
        case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
        case SSL_R_UNSUPPORTED_PROTOCOL: return "the node has no TLS version in common with us";
        default: return "TLS failed";
    }
}

}  // namespace

engine::engine(const std::shared_ptr<ssl_ctx_st>& settings, std::optional<identity> peer)
    : peer_{std::move(peer)}, link_{SSL_new(settings.get())} {
    BIO* const buffers = link_ ? BIO_new(in_memory()) : nullptr;
    if (!buffers) {
        SSL_free(link_);
        throw std::bad_alloc{};
    }
    BIO_set_data(buffers, this);
    BIO_set_init(buffers, 1);
    SSL_set_bio(link_, buffers, buffers);
    // Whatever `customize` has set: `encrypt` and `has_input` depend on these.
    SSL_clear_mode(link_, SSL_MODE_ENABLE_PARTIAL_WRITE);
    SSL_set_read_ahead(link_, 0);
    if (!peer_) {
        SSL_set_accept_state(link_);
        return;
    }
    SSL_set_connect_state(link_);
    SSL_set_app_data(link_, &*peer_);
    if (!peer_->server_name.empty()) SSL_set_tlsext_host_name(link_, peer_->server_name.c_str());
}

engine::~engine() {
    if (!is_exiting()) SSL_free(link_);
}

/// `SSL_get_error` is right only if the thread had no earlier error, and the application may leave some.
bool engine::shake_hands() {
    ERR_clear_error();
    const int status = SSL_do_handshake(link_);
    if (status != 1) check(status);
    return status == 1;
}

std::size_t engine::decrypt(std::span<std::byte> space) {
    std::size_t filled = 0;
    while (filled < space.size() && has_input()) {
        std::size_t size = 0;
        if (ERR_peek_error() != 0) ERR_clear_error();
        if (SSL_read_ex(link_, space.data() + filled, space.size() - filled, &size) != 1) check(0);
        filled += size;
    }
    return filled;
}

void engine::encrypt(bytes_view plain) {
    std::size_t written = 0;
    // It fails only on a connection that has failed or ended, which the next read reports.
    if (!plain.empty() && SSL_write_ex(link_, plain.data(), plain.size(), &written) != 1) ERR_clear_error();
}

void engine::say_goodbye() noexcept {
    if (!is_exiting() && SSL_shutdown(link_) < 0) ERR_clear_error();
}

bool engine::has_input() const noexcept {
    return (!input.empty() || SSL_pending(link_) != 0) && !peer_said_goodbye();
}

bool engine::peer_said_goodbye() const noexcept {
    return (SSL_get_shutdown(link_) & SSL_RECEIVED_SHUTDOWN) != 0;
}

std::string engine::server_name() const {
    const char* const name = SSL_get_servername(link_, TLSEXT_NAMETYPE_host_name);
    return name ? name : "";
}

void engine::check(int status) {
    const int kind = SSL_get_error(link_, status);
    if (kind != SSL_ERROR_WANT_READ && kind != SSL_ERROR_ZERO_RETURN)
        throw error{errc::tls_failed, explain_failure()};
}

std::string engine::explain_failure() const {
    const int reason = ERR_GET_REASON(ERR_peek_last_error());
    const std::string detail = take_openssl_error();
    if (peer_ && reason == SSL_R_CERTIFICATE_VERIFY_FAILED)
        return explain_certificate(SSL_get_verify_result(link_), *peer_);
    return fmt::format("{} ({})", advice_for(reason), detail);
}

}  // namespace cql::io::tls
