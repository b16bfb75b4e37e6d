#include <algorithm>
#include <ostream>

#include <fmt/format.h>

#include <cql/decimal.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

/// A number's magnitude as `d.ddd` times ten to the power of `exponent`.
struct scientific {
    explicit scientific(const decimal& number)
        : digits{to_string(number.unscaled).substr(number.unscaled.is_negative() ? 1 : 0)},
          exponent{std::ssize(digits) - 1 - number.scale} {}

    std::string digits;
    std::int64_t exponent;
};

std::weak_ordering compare_magnitudes(scientific a, scientific b) {
    if (a.exponent != b.exponent) return a.exponent <=> b.exponent;
    const std::size_t size = std::max(a.digits.size(), b.digits.size());
    a.digits.resize(size, '0');
    b.digits.resize(size, '0');
    return a.digits <=> b.digits;
}

std::optional<std::int64_t> parse_exponent(std::string_view text) noexcept {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const std::optional<std::uint32_t> size = detail::parse_integer<std::uint32_t>(text);
    if (!size) return std::nullopt;
    return negative ? -std::int64_t{*size} : std::int64_t{*size};
}

}  // namespace

std::optional<decimal> decimal::parse(std::string_view text) {
    const std::size_t e = text.find_first_of("eE");
    const std::optional<std::int64_t> exponent =
        e == std::string_view::npos ? 0 : parse_exponent(text.substr(e + 1));
    text = text.substr(0, e);
    const std::size_t point = text.find('.');
    const std::string_view fraction = point == std::string_view::npos ? "" : text.substr(point + 1);
    if (!exponent || fraction.starts_with('-')) return std::nullopt;

    std::optional<varint> unscaled = varint::parse(std::string{text.substr(0, point)}.append(fraction));
    const std::int64_t scale = std::ssize(fraction) - *exponent;
    if (!unscaled || !std::in_range<std::int32_t>(scale)) return std::nullopt;
    return decimal{*std::move(unscaled), static_cast<std::int32_t>(scale)};
}

std::weak_ordering operator<=>(const decimal& a, const decimal& b) {
    const varint zero;
    const std::strong_ordering sign = a.unscaled <=> zero;
    if (a.scale == b.scale || std::is_eq(sign) || sign != (b.unscaled <=> zero))
        return a.unscaled <=> b.unscaled;
    return std::is_lt(sign) ? compare_magnitudes(scientific{b}, scientific{a})
                            : compare_magnitudes(scientific{a}, scientific{b});
}

std::string to_string(const decimal& number) {
    constexpr std::int64_t lowest_plain_exponent = -6;  // As Java has it, and so the server.
    auto [text, exponent] = scientific{number};
    if (number.scale < 0 || exponent < lowest_plain_exponent) {
        if (text.size() > 1) text.insert(1, 1, '.');
        text += fmt::format("E{:+}", exponent);
    } else if (number.scale > 0) {
        if (exponent < 0) text.insert(0, -exponent, '0');
        text.insert(text.size() - number.scale, 1, '.');
    }
    return number.unscaled.is_negative() ? '-' + text : text;
}

std::ostream& operator<<(std::ostream& out, const decimal& number) { return out << to_string(number); }

}  // namespace cql
