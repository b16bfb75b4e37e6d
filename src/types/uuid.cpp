#include <ostream>
#include <stdexcept>

#include <openssl/rand.h>

#include <cql/uuid.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

constexpr std::size_t text_size = 36;

constexpr bool dash_precedes(std::size_t byte) noexcept {
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

}  // namespace

std::optional<uuid> uuid::parse(std::string_view text) noexcept {
    if (text.size() != text_size) return std::nullopt;
    uuid id;
    for (std::size_t i = 0, at = 0; i < id.bytes.size(); ++i, at += 2) {
        if (dash_precedes(i) && text[at++] != '-') return std::nullopt;
        const auto byte = detail::parse_integer<std::uint8_t>(text.substr(at, 2), 16);
        if (!byte) return std::nullopt;
        id.bytes[i] = std::byte{*byte};
    }
    return id;
}

uuid uuid::random() {
    uuid id;
    if (RAND_bytes(reinterpret_cast<unsigned char*>(id.bytes.data()), sizeof id.bytes) != 1) {
        throw std::runtime_error{"cannot make a UUID: OpenSSL's random number generator failed"};
    }
    id.bytes[6] = (id.bytes[6] & std::byte{0x0F}) | std::byte{0x40};  // version 4
    id.bytes[8] = (id.bytes[8] & std::byte{0x3F}) | std::byte{0x80};  // RFC 4122 variant
    return id;
}

std::string to_string(const uuid& id) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    text.reserve(text_size);
    for (std::size_t i = 0; i < id.bytes.size(); ++i) {
        if (dash_precedes(i)) text += '-';
        const auto byte = std::to_integer<std::size_t>(id.bytes[i]);
        text += digits[byte >> 4];
        text += digits[byte & 0xF];
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const uuid& id) { return out << to_string(id); }

}  // namespace cql
