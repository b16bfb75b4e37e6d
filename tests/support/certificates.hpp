#pragma once

#include <filesystem>
#include <string>

#include <cql/tls.hpp>

namespace test {

/// A certificate that was made just now, and its key, in PEM.
struct certificate {
    /// A new root.
    [[nodiscard]] static certificate authority();
    /// `names` is as OpenSSL writes alternative names, such as `DNS:db.test,IP:127.0.0.1`; without any, it is
    /// an intermediate authority. With `days` below zero it has expired.
    [[nodiscard]] certificate issue(const std::string& names, int days = 30) const;

    /// For a server or client that shows this one, and trusts `ca`.
    [[nodiscard]] cql::tls_options shown(const cql::pem& ca = {}) const {
        return {.ca = ca, .certificate = cql::pem::text(text), .key = cql::pem::text(key)};
    }
    [[nodiscard]] cql::pem as_ca() const { return cql::pem::text(text); }
    [[nodiscard]] std::string key_under(const std::string& password) const;

    std::string text;
    std::string key;
};

/// Removed at the end of its scope.
class temporary_folder {
public:
    temporary_folder();
    temporary_folder(const temporary_folder&) = delete;
    temporary_folder& operator=(const temporary_folder&) = delete;
    ~temporary_folder();

    /// Makes or replaces a file, and returns its path.
    std::string write(const std::string& name, const std::string& content) const;

    const std::filesystem::path path;
};

}  // namespace test
