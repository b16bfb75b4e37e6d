#include "base/text.hpp"

#include <algorithm>
#include <bit>

namespace cql::detail {
namespace {

char lower(char c) noexcept { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::string enclose(std::string_view text, char quote) {
    std::string quoted{quote};
    for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
    return quoted + quote;
}

}  // namespace

std::string to_lower(std::string_view text) {
    std::string lowered{text};
    std::ranges::transform(lowered, lowered.begin(), lower);
    return lowered;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) noexcept {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trim(std::string_view text) noexcept {
    constexpr std::string_view space = " \t\r\n\f\v";
    const std::size_t first = text.find_first_not_of(space);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) pieces.push_back(piece);
        start = end + 1;
    }
    return pieces;
}

std::string_view take_until(std::string_view& rest, char separator) noexcept {
    const std::string_view piece = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
    return piece;
}

bool is_utf8(std::string_view text) noexcept {
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<std::uint8_t>(text[at++]);
        if (lead < 0x80) continue;
        const int size = std::countl_one(lead);
        if (size < 2 || size > 4) return false;
        std::uint32_t point = lead & (0x7FU >> size);
        for (int i = 1; i < size; ++i, ++at) {
            if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
            point = point << 6 | (static_cast<std::uint8_t>(text[at]) & 0x3FU);
        }
        const std::uint32_t lowest = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
        if (point < lowest || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF)) return false;
    }
    return true;
}

std::string quote_name(std::string_view name) { return enclose(name, '"'); }
std::string quote_string(std::string_view text) { return enclose(text, '\''); }

std::string to_hex(bytes_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    text.reserve(2 * bytes.size());
    for (const std::byte each : bytes) {
        text += digits[std::to_integer<std::size_t>(each) >> 4];
        text += digits[std::to_integer<std::size_t>(each) & 0xF];
    }
    return text;
}

std::optional<blob> from_hex(std::string_view digits) {
    if (digits.size() % 2 != 0) return std::nullopt;
    blob bytes;
    bytes.reserve(digits.size() / 2);
    for (; !digits.empty(); digits.remove_prefix(2)) {
        const auto byte = parse_integer<std::uint8_t>(digits.substr(0, 2), 16);
        if (!byte) return std::nullopt;
        bytes.push_back(std::byte{*byte});
    }
    return bytes;
}

std::optional<double> parse_double(std::string_view text) noexcept {
    double value = 0;
    const char* const last = std::to_address(text.end());
    const auto [end, problem] = std::from_chars(std::to_address(text.begin()), last, value);
    if (problem != std::errc{} || end != last) return std::nullopt;
    return value;
}

}  // namespace cql::detail
