#include "types/lexer.hpp"

#include <algorithm>

#include <cql/uuid.hpp>

#include "base/text.hpp"

namespace cql::detail {
namespace {

using kind = lexeme::kind;

struct extent {
    kind is;
    std::size_t size;
};

bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
bool is_letter(char c) noexcept { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_hex_digit(char c) noexcept { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
bool is_word_part(char c) noexcept { return is_letter(c) || is_digit(c) || c == '_'; }

std::size_t skip(std::string_view text, std::size_t from, bool (*belongs)(char) noexcept) noexcept {
    while (from < text.size() && belongs(text[from])) ++from;
    return from;
}

char peek(std::string_view text, std::size_t at) noexcept { return at < text.size() ? text[at] : '\0'; }

/// The size of the white space or whole comment at the front of `text`.
std::size_t blank_size(std::string_view text) noexcept {
    if (text.starts_with("--") || text.starts_with("//"))
        return std::min(text.find_first_of("\r\n"), text.size());
    if (text.starts_with("/*")) {
        const std::size_t end = text.find("*/", 2);
        return end == std::string_view::npos ? 0 : end + 2;
    }
    return std::min(text.find_first_not_of(" \t\r\n"), text.size());
}

/// A quote inside is written twice.
extent scan_quoted(std::string_view text, kind is) noexcept {
    const char quote = text.front();
    for (std::size_t at = text.find(quote, 1); at != std::string_view::npos; at = text.find(quote, at + 2)) {
        if (peek(text, at + 1) != quote) return {is, at + 1};
    }
    return {kind::invalid, text.size()};
}

/// The size of the unit of a duration at the front of `text`, or 0.
std::size_t unit_size(std::string_view text) noexcept {
    for (const std::string_view unit : {"mo", "ms", "us", "ns", "\xC2\xB5s", "y", "w", "d", "h", "m", "s"}) {
        if (equals_ignoring_case(text.substr(0, unit.size()), unit)) return unit.size();
    }
    return 0;
}

std::size_t duration_size(std::string_view text) noexcept {
    for (std::size_t end = 0;;) {
        const std::size_t digits_end = skip(text, end, is_digit);
        const std::size_t unit = digits_end > end ? unit_size(text.substr(digits_end)) : 0;
        if (unit == 0) return end;
        end = digits_end + unit;
    }
}

extent scan_number(std::string_view text) noexcept {
    if (text.starts_with("0x") || text.starts_with("0X")) return {kind::hex, skip(text, 2, is_hex_digit)};
    if (const std::size_t size = duration_size(text)) return {kind::duration, size};

    const std::size_t digits = skip(text, 0, is_digit);
    std::size_t end = digits;
    if (peek(text, end) == '.' && peek(text, end + 1) != '.') end = skip(text, end + 1, is_digit);
    if (peek(text, end) == 'e' || peek(text, end) == 'E') {
        const std::size_t exponent = end + (peek(text, end + 1) == '-' || peek(text, end + 1) == '+' ? 2 : 1);
        if (is_digit(peek(text, exponent))) end = skip(text, exponent, is_digit);
    }
    return {end == digits ? kind::integer : kind::decimal, end};
}

/// ISO 8601's alternative form of a duration, in which each 0 stands for a digit.
constexpr std::string_view dated_duration = "P0000-00-00T00:00:00";

bool at_dated_duration(std::string_view text) noexcept {
    return std::ranges::equal(text.substr(0, dated_duration.size()), dated_duration,
                              [](char c, char wanted) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

extent scan(std::string_view text) noexcept {
    constexpr std::size_t uuid_size = 36;
    const char first = text.front();
    if (peek(text, 8) == '-' && uuid::parse(text.substr(0, uuid_size))) return {kind::uuid, uuid_size};
    if (first == 'P' && at_dated_duration(text)) return {kind::duration, dated_duration.size()};
    if (is_letter(first)) return {kind::word, skip(text, 0, is_word_part)};
    if (is_digit(first)) return scan_number(text);
    if (first == '\'') return scan_quoted(text, kind::string);
    if (first == '"') return scan_quoted(text, kind::quoted_name);
    if (text.starts_with("$$")) {
        const std::size_t end = text.find("$$", 2);
        return end == std::string_view::npos ? extent{kind::invalid, text.size()}
                                             : extent{kind::string, end + 2};
    }
    if (text.starts_with("/*")) return {kind::invalid, text.size()};
    if (peek(text, 1) == '=' && std::string_view{"<>!+-"}.contains(first)) return {kind::symbol, 2};
    return {std::string_view{"()[]{}<>,.;:?=+-*/%"}.contains(first) ? kind::symbol : kind::invalid, 1};
}

}  // namespace

bool lexeme::matches(std::string_view keyword_or_symbol) const noexcept {
    return (is == kind::word || is == kind::symbol) && equals_ignoring_case(text, keyword_or_symbol);
}

std::string lexeme::value() const {
    if (is == kind::word) return to_lower(text);
    if (is != kind::string && is != kind::quoted_name) return std::string{text};
    if (text.front() == '$') return std::string{text.substr(2, text.size() - 4)};
    std::string unquoted;
    for (std::size_t at = 1; at + 1 < text.size(); at += text[at] == text.front() ? 2 : 1)
        unquoted += text[at];
    return unquoted;
}

lexeme lexer::next() noexcept {
    while (const std::size_t blank = blank_size(source_.substr(at_))) at_ += blank;
    if (at_ == source_.size()) return {kind::end, {}, at_};
    const auto [is, size] = scan(source_.substr(at_));
    const std::size_t start = std::exchange(at_, at_ + size);
    return {is, source_.substr(start, size), start};
}

std::string spell_name(std::string_view name) {
    const lexeme word = lexer{name}.next();
    const bool is_plain = word.is == kind::word && word.value() == name && !is_reserved(name);
    return is_plain ? std::string{name} : quote_name(name);
}

bool is_reserved(std::string_view word) {
    constexpr std::string_view reserved =
        " add allow alter and apply asc authorize batch begin by columnfamily create delete desc describe "
        "drop"
        " entries execute false from full grant if in index infinity insert into is keyspace limit"
        " materialized modify nan norecursive not null of on or order primary rename revoke schema select set"
        " table to token true truncate unlogged update use using view where with ";
    return reserved.contains(' ' + to_lower(word) + ' ');
}

}  // namespace cql::detail
