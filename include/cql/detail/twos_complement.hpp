#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <optional>
#include <utility>

#include <cql/detail/bytes.hpp>

/// Integers as a `varint` has them: big-endian two's complement, in one byte or more.
namespace cql::detail {

inline bool is_negative(bytes_view number) noexcept { return number[0] >= std::byte{0x80}; }

/// Without the leading bytes that only repeat the sign.
inline bytes_view shortest_varint(bytes_view number) noexcept {
    while (number.size() > 1 &&
           number[0] == (is_negative(number.subspan(1)) ? std::byte{0xFF} : std::byte{0}))
        number = number.subspan(1);
    return number;
}

template <std::size_t Piece>
[[gnu::always_inline]] inline void copy_ends(std::byte* to, bytes_view from) noexcept {
    std::memcpy(to, from.data(), Piece);
    std::memcpy(to + from.size() - Piece, from.data() + from.size() - Piece, Piece);
}

/// Copies 1 to 16 bytes without a call, as two pieces of a constant size that may overlap.
[[gnu::always_inline]] inline void copy_short(std::byte* to, bytes_view from) noexcept {
    if (from.size() >= 8) return copy_ends<8>(to, from);
    if (from.size() >= 4) return copy_ends<4>(to, from);
    from.size() >= 2 ? copy_ends<2>(to, from) : copy_ends<1>(to, from);
}

void negate(std::span<std::byte> number) noexcept;

inline std::strong_ordering compare_varints(bytes_view a, bytes_view b) noexcept {
    a = shortest_varint(a);
    b = shortest_varint(b);
    if (is_negative(a) != is_negative(b)) return is_negative(b) <=> is_negative(a);
    if (a.size() != b.size()) return is_negative(a) ? b.size() <=> a.size() : a.size() <=> b.size();
    return as_text(a) <=> as_text(b);
}

/// Empty if it does not fit.
template <std::integral T>
std::optional<T> narrow_varint(bytes_view number) noexcept {
    number = shortest_varint(number);
    if (number.size() > 9 || (number.size() == 9 && number[0] != std::byte{0})) return std::nullopt;
    std::uint64_t bits = is_negative(number) ? ~std::uint64_t{0} : 0;
    for (const std::byte each : number) bits = bits << 8 | std::to_integer<std::uint64_t>(each);
    const bool fits =
        is_negative(number) ? std::in_range<T>(static_cast<std::int64_t>(bits)) : std::in_range<T>(bits);
    return fits ? std::optional{static_cast<T>(bits)} : std::nullopt;
}

/// The bytes of a built-in integer.
class wide_integer {
public:
    explicit wide_integer(std::integral auto number) noexcept {
        bytes_[0] = std::cmp_less(number, 0) ? std::byte{0xFF} : std::byte{0};
        store_big_endian(&bytes_[1], static_cast<std::uint64_t>(+number));
    }

    [[nodiscard]] bytes_view bytes() const noexcept { return shortest_varint(bytes_); }

private:
    std::array<std::byte, 9> bytes_;
};

}  // namespace cql::detail
