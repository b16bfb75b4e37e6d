#include <algorithm>
#include <array>
#include <bit>
#include <ostream>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <openssl/evp.h>

#include <cql/token.hpp>

#include "base/text.hpp"

// A Murmur3 token is kept in the high half with its sign bit flipped, so that unsigned order is its order.
namespace cql {
namespace {

__extension__ using uint128 = unsigned __int128;

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
constexpr uint128 largest_random_token = uint128{1} << 127;

/// The first half of MurmurHash3 x64-128 with seed 0, as Cassandra computes it: unlike the standard hash,
/// it sign-extends the bytes of the last, partial block.
std::uint64_t cassandra_murmur3(bytes_view key) noexcept {
    constexpr std::uint64_t c1 = 0x87C37B91114253D5;
    constexpr std::uint64_t c2 = 0x4CF5AD432745937F;
    const auto scramble1 = [](std::uint64_t k) { return std::rotl(k * c1, 31) * c2; };
    const auto scramble2 = [](std::uint64_t k) { return std::rotl(k * c2, 33) * c1; };
    const auto avalanche = [](std::uint64_t h) {
        h = (h ^ (h >> 33)) * 0xFF51AFD7ED558CCD;
        h = (h ^ (h >> 33)) * 0xC4CEB9FE1A85EC53;
        return h ^ (h >> 33);
    };
    const auto whole_word = [](const std::byte* at) {
        return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(at));
    };
    const auto partial_word = [](bytes_view bytes) {
        std::uint64_t word = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            word ^= static_cast<std::uint64_t>(std::to_integer<std::int8_t>(bytes[i])) << (8 * i);
        }
        return word;
    };

    std::uint64_t h1 = 0;
    std::uint64_t h2 = 0;
    bytes_view rest = key;
    for (; rest.size() >= 16; rest = rest.subspan(16)) {
        h1 = (std::rotl(h1 ^ scramble1(whole_word(rest.data())), 27) + h2) * 5 + 0x52DCE729;
        h2 = (std::rotl(h2 ^ scramble2(whole_word(rest.data() + 8)), 31) + h1) * 5 + 0x38495AB5;
    }
    const std::size_t in_first_word = std::min<std::size_t>(rest.size(), 8);
    h1 ^= scramble1(partial_word(rest.first(in_first_word))) ^ key.size();
    h2 ^= scramble2(partial_word(rest.subspan(in_first_word))) ^ key.size();
    h1 += h2;
    h2 += h1;
    return avalanche(h1) + avalanche(h2);
}

/// The absolute value of the MD5, read as a signed number. Empty where OpenSSL may not use MD5.
std::optional<uint128> md5_magnitude(bytes_view key) {
    std::array<std::byte, 16> digest{};
    if (EVP_Digest(key.data(), key.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
                   EVP_md5(), nullptr) != 1) {
        return std::nullopt;
    }
    const uint128 value = uint128{detail::load_big_endian<std::uint64_t>(digest.data())} << 64 |
                          detail::load_big_endian<std::uint64_t>(digest.data() + 8);
    return value >= largest_random_token ? -value : value;
}

std::optional<uint128> parse_random_token(std::string_view text) noexcept {
    if (text == "-1") return 0;  // The ring's minimum: no key lies between it and 0.
    if (text.empty()) return std::nullopt;
    uint128 value = 0;
    for (const char digit : text) {
        if (digit < '0' || digit > '9' || value > largest_random_token / 10) return std::nullopt;
        value = value * 10 + static_cast<unsigned>(digit - '0');
    }
    return value <= largest_random_token ? std::optional{value} : std::nullopt;
}

std::uint64_t high_half(uint128 value) noexcept { return static_cast<std::uint64_t>(value >> 64); }
std::uint64_t low_half(uint128 value) noexcept { return static_cast<std::uint64_t>(value); }

}  // namespace

std::optional<token> token::of(partitioner scheme, bytes_view routing_key) {
    if (scheme == partitioner::unknown) return std::nullopt;
    if (routing_key.empty()) return token{scheme, 0, 0};
    if (scheme == partitioner::murmur3) {
        // The minimum belongs to no key, so the server turns it into the maximum.
        const std::uint64_t position = cassandra_murmur3(routing_key) ^ sign_bit;
        return token{scheme, position == 0 ? UINT64_MAX : position, 0};
    }
    const std::optional<uint128> value = md5_magnitude(routing_key);
    if (!value) return std::nullopt;
    return token{scheme, high_half(*value), low_half(*value)};
}

std::optional<token> token::parse(partitioner scheme, std::string_view text) noexcept {
    if (scheme == partitioner::murmur3) {
        if (const auto value = detail::parse_integer<std::int64_t>(text)) {
            return token{scheme, static_cast<std::uint64_t>(*value) ^ sign_bit, 0};
        }
    } else if (scheme == partitioner::random) {
        if (const auto value = parse_random_token(text))
            return token{scheme, high_half(*value), low_half(*value)};
    }
    return std::nullopt;
}

std::string to_string(const token& position) {
    if (position.scheme_ == partitioner::murmur3) {
        return std::to_string(static_cast<std::int64_t>(position.high_ ^ sign_bit));
    }
    return fmt::format("{}", uint128{position.high_} << 64 | position.low_);
}

std::ostream& operator<<(std::ostream& out, const token& position) { return out << to_string(position); }

}  // namespace cql
