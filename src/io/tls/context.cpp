#include "io/tls/context.hpp"

#include <algorithm>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cql/error.hpp>

#include "io/threads.hpp"

namespace cql::io::tls {
namespace {

template <class T, auto Free>
using owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using certificate = owned<X509, X509_free>;

/// One setting's PEM, with its name for messages.
class source {
public:
    source(std::string_view setting, const pem& given)
        : name_{given.path.empty() ? fmt::format("the TLS {}", setting)
                                   : fmt::format("the TLS {} in {}", setting, given.path)},
          input_{given.path.empty()
                     ? BIO_new_mem_buf(given.content.data(), static_cast<int>(given.content.size()))
                     : BIO_new_file(given.path.c_str(), "r")} {
        if (given.has_pem_as_path())
            throw error{errc::bad_config,
                        fmt::format("the TLS {} has PEM where its path belongs; use pem::text", setting)};
        if (!input_) refuse("cannot be read: " + std::generic_category().message(errno));
    }

    std::vector<certificate> certificates() {
        std::vector<certificate> all;
        while (X509* const next = PEM_read_bio_X509(input_.get(), nullptr, nullptr, nullptr))
            all.emplace_back(next);
        if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
            refuse("is damaged: " + take_openssl_error());
        if (all.empty()) refuse("has no -----BEGIN CERTIFICATE-----; convert DER, PKCS #12 or JKS to PEM");
        ERR_clear_error();
        return all;
    }

    owned<EVP_PKEY, EVP_PKEY_free> key(std::string password) {
        // With a password, even an empty one, OpenSSL does not ask at the terminal.
        EVP_PKEY* const found = PEM_read_bio_PrivateKey(input_.get(), nullptr, nullptr, password.data());
        if (!found) refuse("has no private key in PEM, or key_password is missing or wrong");
        return owned<EVP_PKEY, EVP_PKEY_free>{found};
    }

    [[noreturn]] void refuse(std::string_view why) const {
        ERR_clear_error();
        throw error{errc::bad_config, fmt::format("{} {}", name_, why)};
    }

private:
    std::string name_;
    owned<BIO, BIO_free> input_;
};

void trust(SSL_CTX& settings, const pem& authorities) {
    source input{"ca", authorities};
    for (const certificate& each : input.certificates())
        X509_STORE_add_cert(SSL_CTX_get_cert_store(&settings), each.get());
    // What the user names is trusted, whether or not it is a root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(&settings), X509_V_FLAG_PARTIAL_CHAIN);
}

void present(SSL_CTX& settings, const tls_options& options) {
    source own{"certificate", options.certificate};
    const std::vector<certificate> chain = own.certificates();
    if (SSL_CTX_use_certificate(&settings, chain.front().get()) != 1)
        own.refuse("is refused: " + take_openssl_error());
    for (std::size_t next = 1; next < chain.size(); ++next) {
        if (SSL_CTX_add1_chain_cert(&settings, chain[next].get()) != 1)
            own.refuse("is refused: " + take_openssl_error());
    }

    source secret{"key", options.key.empty() ? options.certificate : options.key};
    if (SSL_CTX_use_PrivateKey(&settings, secret.key(options.key_password).get()) != 1 ||
        SSL_CTX_check_private_key(&settings) != 1)
        secret.refuse("does not belong to the certificate");
}

/// OpenSSL's own check wants a name and an address both, where we want either. This is not the verify
/// callback, which `customize` may well replace.
int check_chain_and_identity(X509_STORE_CTX* store, void* /*unused*/) {
    if (X509_verify_cert(store) != 1) return 0;
    const auto* const link =
        static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
    const auto& wanted = *static_cast<const identity*>(SSL_get_app_data(link));
    X509* const shown = X509_STORE_CTX_get0_cert(store);
    const auto has_name = [&](const std::string& name) {
        return X509_check_host(shown, name.data(), name.size(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS,
                               nullptr) == 1;
    };
    const auto has_address = [&](const inet& address) {
        return X509_check_ip_asc(shown, to_string(address).c_str(), 0) == 1;
    };
    if (std::ranges::any_of(wanted.names, has_name) || std::ranges::any_of(wanted.addresses, has_address))
        return 1;
    X509_STORE_CTX_set_error(store, X509_V_ERR_HOSTNAME_MISMATCH);
    return 0;
}

}  // namespace

std::string take_openssl_error() {
    const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason ? reason : "no reason was given";
}

context::context(tls_options options, role side)
    : options_{std::move(options)}, side_{side}, loaded_from_{look_at_files()}, loaded_{load()} {}

context::file_stamps context::look_at_files() const {
    file_stamps stamps;
    for (const pem* const each : {&options_.ca, &options_.certificate, &options_.key}) {
        std::error_code missing;  // Which is a stamp like any other.
        if (!each->path.empty())
            stamps.emplace_back(std::filesystem::last_write_time(each->path, missing),
                                std::filesystem::file_size(each->path, missing));
    }
    return stamps;
}

std::shared_ptr<ssl_ctx_st> context::load() const {
    const bool is_client = side_ == role::client;
    if (options_.certificate.empty() &&
        (!is_client || !options_.key.empty() || !options_.key_password.empty()))
        throw error{errc::bad_config,
                    is_client ? "the TLS key needs its certificate" : "a TLS server needs a certificate"};
    ERR_clear_error();
    std::shared_ptr<SSL_CTX> made{SSL_CTX_new(is_client ? TLS_client_method() : TLS_server_method()),
                                  [](SSL_CTX* unused) {
                                      if (!is_exiting()) SSL_CTX_free(unused);
                                  }};
    if (!made) throw error{errc::bad_config, "OpenSSL cannot be set up: " + take_openssl_error()};
    // The system's configuration may demand more.
    if (SSL_CTX_get_min_proto_version(made.get()) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(made.get(), TLS1_2_VERSION);
    SSL_CTX_set_options(made.get(), SSL_OP_NO_RENEGOTIATION);

    if (!options_.certificate.empty()) present(*made, options_);
    if (!options_.ca.empty()) trust(*made, options_.ca);
    if (is_client && options_.verify != tls_verification::none) {
        if (options_.ca.empty()) SSL_CTX_set_default_verify_paths(made.get());
        SSL_CTX_set_verify(made.get(), SSL_VERIFY_PEER, nullptr);
        if (options_.verify == tls_verification::full)
            SSL_CTX_set_cert_verify_callback(made.get(), check_chain_and_identity, nullptr);
    } else if (!is_client && !options_.ca.empty()) {
        SSL_CTX_set_verify(made.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
        // Without one, OpenSSL fails a client that tries to resume.
        const unsigned char any_id = 1;
        SSL_CTX_set_session_id_context(made.get(), &any_id, 1);
    }
    if (options_.customize) options_.customize(*made);
    return made;
}

std::shared_ptr<ssl_ctx_st> context::current(const detail::logger& log) {
    const std::lock_guard lock{mutex_};
    if (file_stamps found = look_at_files(); found != loaded_from_) {
        try {
            loaded_ = load();
            loaded_from_ = std::move(found);
            log.info("read the TLS files again");
        } catch (...) {
            log.warn("keeping the earlier TLS files: {}", error::from_current_exception().redacted());
        }
    }
    return loaded_;
}

}  // namespace cql::io::tls
