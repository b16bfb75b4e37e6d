#pragma once

#include <charconv>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cql/detail/bytes.hpp>

namespace cql::detail {

/// These know ASCII only, as CQL's keywords and unquoted names do, and ignore the locale.
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] bool equals_ignoring_case(std::string_view a, std::string_view b) noexcept;
[[nodiscard]] std::string_view trim(std::string_view text) noexcept;

/// The trimmed pieces of `text` between separators, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// Takes from `rest` what comes before `separator`, or all, and drops the separator.
std::string_view take_until(std::string_view& rest, char separator) noexcept;

[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

/// `name` in double quotes, so that the server takes it exactly as it is.
[[nodiscard]] std::string quote_name(std::string_view name);
/// `text` as a string literal.
[[nodiscard]] std::string quote_string(std::string_view text);

/// Two lower-case digits for each byte.
[[nodiscard]] std::string to_hex(bytes_view bytes);
/// Empty unless `digits` are pairs of hexadecimal digits.
[[nodiscard]] std::optional<blob> from_hex(std::string_view digits);

/// The index of the item of exactly that name, or else of the only one that differs in letter case.
[[nodiscard]] std::optional<std::size_t> find_name(const auto& items, std::string_view name,
                                                   auto name_of) noexcept {
    std::optional<std::size_t> similar;
    std::size_t similar_count = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const std::string_view each = std::invoke(name_of, items[i]);
        if (each == name) return i;
        if (equals_ignoring_case(each, name) && ++similar_count == 1) similar = i;
    }
    return similar_count == 1 ? similar : std::nullopt;
}

/// `a, b, c`, with each item as `spell` gives it.
[[nodiscard]] std::string join(const auto& items, const auto& spell) {
    std::string joined;
    for (std::string_view separator; const auto& item : items) {
        joined.append(separator).append(spell(item));
        separator = ", ";
    }
    return joined;
}

/// Empty unless all of `text` is a number that fits.
template <class T>
[[nodiscard]] std::optional<T> parse_integer(std::string_view text, int base = 10) noexcept {
    T value{};
    const char* const last = std::to_address(text.end());
    const auto [end, problem] = std::from_chars(std::to_address(text.begin()), last, value, base);
    if (problem != std::errc{} || end != last) return std::nullopt;
    return value;
}

/// Empty unless all of `text` is a number that fits.
[[nodiscard]] std::optional<double> parse_double(std::string_view text) noexcept;

}  // namespace cql::detail
