#pragma once

#include <cstdint>

#include <cql/varint.hpp>

namespace cql {

/// The CQL type `decimal`: `unscaled` divided by ten to the power of `scale`. The scale is part of the
/// value, so 1.0 is not equal to 1.00, though neither is less.
struct decimal {
    varint unscaled;
    std::int32_t scale = 0;

    /// Empty unless `text` is a number such as `-12.50` or `1E+3`, of at most `varint::max_digits` digits.
    [[nodiscard]] static std::optional<decimal> parse(std::string_view text);

    friend bool operator==(const decimal&, const decimal&) = default;
    friend std::weak_ordering operator<=>(const decimal& a, const decimal& b);
};

/// Exactly, with an exponent if the scale is negative or the number is very small.
[[nodiscard]] std::string to_string(const decimal& number);
std::ostream& operator<<(std::ostream& out, const decimal& number);

template <>
struct codec<decimal> : detail::accepting<type_id::decimal> {
    static std::string name() { return "cql::decimal"; }
    static std::size_t footprint(const decimal& value) noexcept {
        return sizeof value.scale + value.unscaled.bytes().size();
    }
    static void encode(const decimal& value, const type&, byte_writer& out) {
        out.write(value.scale);
        out.append(value.unscaled.bytes());
    }
    static decimal decode(bytes_view bytes, const type& as) { return detail::assigned<decimal>(bytes, as); }
    [[gnu::always_inline]] static void assign(decimal& target, bytes_view bytes, const type& as) {
        if (bytes.size() <= sizeof target.scale) [[unlikely]]
            detail::throw_wrong_size(bytes.size());
        target.scale = detail::load_big_endian<std::int32_t>(bytes.data());
        codec<varint>::assign(target.unscaled, bytes.subspan(sizeof target.scale), as);
    }
};

}  // namespace cql
