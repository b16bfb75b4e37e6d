#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <cql/detail/bytes.hpp>

namespace cql {

/// How a cluster turns partition keys into tokens. With an `unknown` one, requests are routed without them.
enum class partitioner : std::uint8_t { unknown, murmur3, random };

/// A position on the ring. Tokens of one partitioner compare as the server's do.
class token {
public:
    /// The token of a routing key: one key column's bytes, or for several, each as a 2-byte length, its
    /// bytes and a zero. Empty for an unknown partitioner.
    [[nodiscard]] static std::optional<token> of(partitioner scheme, bytes_view routing_key);
    /// Empty unless `text` is a decimal number in the partitioner's range.
    [[nodiscard]] static std::optional<token> parse(partitioner scheme, std::string_view text) noexcept;

    /// The leading 64 bits of the position, in the same order as the tokens.
    [[nodiscard]] std::uint64_t prefix() const noexcept { return high_; }

    friend auto operator<=>(const token&, const token&) = default;
    /// In decimal, as `token()` gives it in CQL.
    friend std::string to_string(const token& position);
    friend std::ostream& operator<<(std::ostream& out, const token& position);

private:
    token(partitioner scheme, std::uint64_t high, std::uint64_t low) noexcept
        : high_{high}, low_{low}, scheme_{scheme} {}

    std::uint64_t high_;
    std::uint64_t low_;
    partitioner scheme_;
};

}  // namespace cql
