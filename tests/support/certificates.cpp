#include "support/certificates.hpp"

#include <fstream>
#include <memory>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <cql/uuid.hpp>

namespace test {
namespace {

template <class T>
std::shared_ptr<T> own(T* made, auto free) {
    if (!made) throw std::runtime_error{"OpenSSL failed to make a test certificate"};
    return {made, free};
}

std::shared_ptr<BIO> reading(const std::string& text) {
    return own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

std::shared_ptr<EVP_PKEY> read_key(const std::string& text) {
    return own(PEM_read_bio_PrivateKey(reading(text).get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
}

std::string written_by(const auto& write) {
    const auto output = own(BIO_new(BIO_s_mem()), BIO_free);
    write(output.get());
    char* start = nullptr;
    const long size = BIO_get_mem_data(output.get(), &start);
    return {start, static_cast<std::size_t>(size)};
}

certificate make(const certificate* issuer, const std::string& names, int days) {
    constexpr long day = 86'400;
    const auto key = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
    const auto made = own(X509_new(), X509_free);
    const auto parent =
        issuer ? own(PEM_read_bio_X509(reading(issuer->text).get(), nullptr, nullptr, nullptr), X509_free)
               : made;
    const std::string subject = to_string(cql::uuid::random());

    X509_set_version(made.get(), X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(made.get()),
                     static_cast<long>(std::hash<std::string>{}(subject) >> 2));
    X509_gmtime_adj(X509_getm_notBefore(made.get()), -100 * day);
    X509_gmtime_adj(X509_getm_notAfter(made.get()), days * day);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
    X509_set_issuer_name(made.get(), X509_get_subject_name(parent.get()));
    X509_set_pubkey(made.get(), key.get());
    const auto extension =
        own(names.empty() ? X509V3_EXT_conf_nid(nullptr, nullptr, NID_basic_constraints, "critical,CA:TRUE")
                          : X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()),
            X509_EXTENSION_free);
    X509_add_ext(made.get(), extension.get(), -1);
    X509_sign(made.get(), (issuer ? read_key(issuer->key) : key).get(), EVP_sha256());
    return {written_by([&](BIO* out) { PEM_write_bio_X509(out, made.get()); }), written_by([&](BIO* out) {
                PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
            })};
}

}  // namespace

certificate certificate::authority() { return make(nullptr, "", 30); }
certificate certificate::issue(const std::string& names, int days) const { return make(this, names, days); }

std::string certificate::key_under(const std::string& password) const {
    return written_by([&](BIO* out) {
        PEM_write_bio_PKCS8PrivateKey(out, read_key(key).get(), EVP_aes_128_cbc(), password.data(),
                                      static_cast<int>(password.size()), nullptr, nullptr);
    });
}

temporary_folder::temporary_folder()
    : path{std::filesystem::temp_directory_path() / ("cqlpp-" + to_string(cql::uuid::random()))} {
    std::filesystem::create_directory(path);
}

temporary_folder::~temporary_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

std::string temporary_folder::write(const std::string& name, const std::string& content) const {
    // Two versions of a file must differ in time, however coarse the system's is.
    std::error_code is_new;
    const auto before = std::filesystem::last_write_time(path / name, is_new);
    std::ofstream{path / name, std::ios::binary} << content;
    if (!is_new) std::filesystem::last_write_time(path / name, before + std::chrono::seconds{1});
    return path / name;
}

}  // namespace test
