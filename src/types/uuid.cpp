#include <algorithm>
#include <ostream>
#include <stdexcept>

#include <openssl/rand.h>

#include <cql/error.hpp>
#include <cql/uuid.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

namespace chrono = std::chrono;
using detail::load_big_endian;

constexpr std::size_t text_size = 36;
constexpr uuid::ticks earliest{-0x01B2'1DD2'1381'4000};  // 15 October 1582
constexpr uuid::ticks latest = earliest + uuid::ticks{(std::int64_t{1} << 60) - 1};

constexpr bool dash_precedes(std::size_t byte) noexcept {
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

uuid assemble(std::uint64_t high, std::uint64_t low, std::uint64_t version) noexcept {
    constexpr std::uint64_t rfc_4122_variant = std::uint64_t{1} << 63;
    uuid id;
    detail::store_big_endian(id.bytes.data(), (high & ~std::uint64_t{0xF000}) | version << 12);
    detail::store_big_endian(&id.bytes[8], (low & ~std::uint64_t{0} >> 2) | rfc_4122_variant);
    return id;
}

/// Since `earliest`.
std::int64_t ticks_of(const uuid& id) noexcept {
    return std::int64_t{load_big_endian<std::uint16_t>(&id.bytes[6]) & 0xFFF} << 48 |
           std::int64_t{load_big_endian<std::uint16_t>(&id.bytes[4])} << 32 |
           load_big_endian<std::uint32_t>(id.bytes.data());
}

[[noreturn]] void throw_out_of_range() {
    throw error{errc::invalid_argument, "a time-based UUID holds only times from the year 1582 to 5236"};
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
    std::array<std::uint64_t, 2> bits{};
    if (RAND_bytes(reinterpret_cast<unsigned char*>(bits.data()), sizeof bits) != 1) {
        throw std::runtime_error{"cannot make a UUID: OpenSSL's random number generator failed"};
    }
    return from_random(bits[0], bits[1]);
}

uuid uuid::from_random(std::uint64_t high, std::uint64_t low) noexcept { return assemble(high, low, 4); }

uuid uuid::from_time(chrono::sys_time<ticks> at, std::uint64_t random_bits) {
    if (at.time_since_epoch() < earliest || at.time_since_epoch() > latest) throw_out_of_range();
    const auto count = static_cast<std::uint64_t>((at.time_since_epoch() - earliest).count());
    return assemble(count << 32 | (count >> 16 & 0xFFFF'0000) | count >> 48, random_bits, 1);
}

uuid uuid::bound(chrono::milliseconds since_1970, bool is_upper) {
    using chrono::milliseconds;
    if (since_1970 < chrono::floor<milliseconds>(earliest) ||
        since_1970 > chrono::floor<milliseconds>(latest))
        throw_out_of_range();
    const ticks at = is_upper ? std::min(since_1970 + milliseconds{1} - ticks{1}, latest) : since_1970;
    uuid id = from_time(chrono::sys_time<ticks>{at}, 0);
    std::ranges::fill(std::span{id.bytes}.last<8>(), is_upper ? std::byte{0x7F} : std::byte{0x80});
    return id;
}

chrono::sys_time<chrono::microseconds> uuid::time() const {
    if (version() != 1) throw error{errc::invalid_argument, "only a time-based (version 1) UUID has a time"};
    return chrono::floor<chrono::microseconds>(chrono::sys_time<ticks>{earliest + ticks{ticks_of(*this)}});
}

std::strong_ordering timeuuid_order::compare(const uuid& a, const uuid& b) noexcept {
    const auto key = [](const uuid& id) {
        constexpr std::uint64_t sign_bits = 0x8080'8080'8080'8080;
        return std::pair{ticks_of(id), load_big_endian<std::uint64_t>(&id.bytes[8]) ^ sign_bits};
    };
    return key(a) <=> key(b);
}

std::strong_ordering uuid_order::compare(const uuid& a, const uuid& b) noexcept {
    if (a.version() != b.version()) return a.version() <=> b.version();
    if (a.version() == 1 && ticks_of(a) != ticks_of(b)) return ticks_of(a) <=> ticks_of(b);
    return a <=> b;
}

std::string to_string(const uuid& id) {
    std::string text = detail::to_hex(id.bytes);
    for (std::size_t i = id.bytes.size(); i > 0; --i) {
        if (dash_precedes(i)) text.insert(2 * i, 1, '-');
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const uuid& id) { return out << to_string(id); }

}  // namespace cql
