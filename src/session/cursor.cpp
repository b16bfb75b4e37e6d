// Format 1, which every later release must open. In base64url without padding:
//
//   version (1 byte: 1) | salt (16 random bytes) | the paging state, encrypted | tag (16 bytes)
//
// The cipher is AES-256-GCM with the context as associated data. Its key is HMAC-SHA256(secret, version |
// salt), which is used once, so the nonce can be zero and the number of cursors has no limit.
#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <cql/cursor.hpp>
#include <cql/error.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

constexpr std::byte format_version{1};
constexpr std::size_t header_size = 17;
constexpr std::size_t tag_size = 16;
/// A paging state holds a partition key and a clustering key, of at most 64 KiB each.
constexpr std::size_t max_text_size = std::size_t{256} << 10;

unsigned char* raw(void* at) noexcept { return static_cast<unsigned char*>(at); }
const unsigned char* raw(const void* at) noexcept { return static_cast<const unsigned char*>(at); }

void check(bool succeeded) {
    if (!succeeded)
        throw std::runtime_error{"OpenSSL cannot encrypt or decrypt a cursor with AES-256-GCM and SHA-256"};
}

[[noreturn]] void refuse_cursor(std::string_view why) {
    throw error{errc::bad_cursor, fmt::format("this cursor {}; start again without one", why)};
}

std::string to_base64url(bytes_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(raw(text.data()), raw(bytes.data()), static_cast<int>(bytes.size())));
    std::erase(text, '=');
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    return text;
}

/// Empty unless `text` is just what `to_base64url` gives for some bytes.
std::optional<blob> from_base64url(const std::string& text) {
    std::string standard = text + std::string((4 - text.size() % 4) % 4, '=');
    std::ranges::replace(standard, '-', '+');
    std::ranges::replace(standard, '_', '/');
    blob bytes(standard.size() / 4 * 3);
    if (EVP_DecodeBlock(raw(bytes.data()), raw(standard.data()), static_cast<int>(standard.size())) < 0)
        return std::nullopt;
    bytes.resize(text.size() * 3 / 4);
    return to_base64url(bytes) == text ? std::optional{bytes} : std::nullopt;
}

enum class direction : int { decrypt = 0, encrypt = 1 };

/// Turns the middle of `message` from plain to encrypted and sets its tag, or the reverse. False if the tag
/// is wrong.
bool run_cipher(direction way, std::string_view secret, bytes_view context, blob& message) {
    std::array<unsigned char, 32> key{};
    check(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), raw(message.data()), header_size,
               key.data(), nullptr));

    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner{EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free};
    EVP_CIPHER_CTX* const cipher = owner.get();
    constexpr std::array<unsigned char, 12> nonce{};
    unsigned char* const content = raw(message.data()) + header_size;
    unsigned char* const tag = raw(message.data()) + message.size() - tag_size;
    int written = 0;
    check(cipher && EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, key.data(), nonce.data(),
                                      static_cast<int>(way)) == 1);
    check(context.empty() || EVP_CipherUpdate(cipher, nullptr, &written, raw(context.data()),
                                              static_cast<int>(context.size())) == 1);
    check(EVP_CipherUpdate(cipher, content, &written, content, static_cast<int>(tag - content)) == 1);

    if (way == direction::decrypt)
        check(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_size, tag) == 1);
    const bool authentic = EVP_CipherFinal_ex(cipher, tag, &written) == 1;
    if (way == direction::encrypt)
        check(authentic && EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_size, tag) == 1);
    return authentic;
}

}  // namespace

cursor::cursor(std::string_view text) : text_{detail::trim(text)} {}

cursor_key::cursor_key(std::string_view secret, const std::vector<std::string>& earlier) {
    std::vector<std::string> all{std::string{secret}};
    all.append_range(earlier);
    if (std::ranges::any_of(all, [](const std::string& each) { return each.size() < min_size; })) {
        throw error{errc::invalid_argument,
                    fmt::format("a cursor key needs at least {} bytes; make one with `openssl rand -hex 32`",
                                min_size)};
    }
    secrets_ = std::make_shared<const std::vector<std::string>>(std::move(all));
}

cursor cursor_key::seal(bytes_view paging_state, bytes_view context) const {
    if (paging_state.empty()) return {};
    blob message(header_size + paging_state.size() + tag_size, format_version);
    check(RAND_bytes(raw(message.data()) + 1, header_size - 1) == 1);
    std::ranges::copy(paging_state, message.begin() + header_size);
    run_cipher(direction::encrypt, secrets_->front(), context, message);
    return cursor{to_base64url(message)};
}

blob cursor_key::open(const cursor& sealed, bytes_view context) const {
    if (sealed.empty()) return {};
    if (sealed.text().size() > max_text_size) refuse_cursor("is longer than any real one");
    const std::optional<blob> message = from_base64url(sealed.text());
    if (!message || message->size() <= header_size + tag_size)
        refuse_cursor("was cut short or changed on its way");
    if (message->front() != format_version)
        refuse_cursor("is damaged, or comes from a later release of cqlpp");

    for (const std::string& secret : *secrets_) {
        if (blob plain = *message; run_cipher(direction::decrypt, secret, context, plain)) {
            return {plain.begin() + header_size, plain.end() - tag_size};
        }
    }
    refuse_cursor("was changed, or was made for another statement, other values or another key");
}

}  // namespace cql
