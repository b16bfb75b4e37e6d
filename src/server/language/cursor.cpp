#include "server/language/cursor.hpp"

#include <algorithm>
#include <utility>

#include <cql/type.hpp>

#include "base/text.hpp"
#include "server/language/ast.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

constexpr std::size_t max_markers = 65'535;

bool starts_character(char byte) noexcept { return (byte & 0xC0) != 0x80; }

/// It quotes whole characters, though a stray lexeme is only the first byte of one.
std::string describe(const lexeme& found, std::string_view source) {
    constexpr std::size_t longest = 40;
    if (found.is == lexeme::kind::end) return "the end of the statement";
    const std::string_view rest = source.substr(found.offset);
    std::size_t size = std::min(found.text.size(), longest);
    while (size < rest.size() && !starts_character(rest[size])) ++size;
    const bool is_foreign = found.is == lexeme::kind::invalid && (rest.front() & 0x80) != 0;
    return fmt::format("'{}{}'{}", rest.substr(0, size), size < found.text.size() ? "..." : "",
                       is_foreign ? ", which is not ASCII and so must be in quotes" : "");
}

}  // namespace

std::string position_after(std::string_view before) {
    std::size_t line = 1;
    for (std::size_t end = 0; (end = before.find_first_of("\r\n")) != std::string_view::npos; ++line)
        before.remove_prefix(end + (before.substr(end, 2) == "\r\n" ? 2 : 1));
    return fmt::format("line {}:{}", line, std::ranges::count_if(before, starts_character));
}

cursor::nesting::nesting(cursor& in) : in_{in} {
    if (in.depth_ == type::max_depth) in.fail(fmt::format("nested more than {} deep", type::max_depth));
    if (++in.terms_ > ast::max_terms) reject_invalid("A statement may have at most {} terms", ast::max_terms);
    ++in.depth_;
}

lexeme cursor::take() noexcept { return std::exchange(next_, rest_.next()); }

bool cursor::accept(std::string_view phrase) noexcept {
    if (!next_.matches(detail::take_until(phrase, ' '))) return false;
    detail::lexer ahead = rest_;
    while (!phrase.empty()) {
        if (!ahead.next().matches(detail::take_until(phrase, ' '))) return false;
    }
    rest_ = ahead;
    take();
    return true;
}

void cursor::expect(std::string_view phrase) {
    while (!phrase.empty()) {
        const std::string_view word = detail::take_until(phrase, ' ');
        if (!accept(word)) fail_expecting(fmt::format("'{}'", word));
    }
}

void cursor::refuse(std::initializer_list<std::string_view> phrases, std::string_view context) const {
    for (const std::string_view phrase : phrases) {
        if (at(phrase)) not_implemented(fmt::format("{}{}{}", context, context.empty() ? "" : " ", phrase));
    }
}

bool cursor::at_name() const {
    if (next_.is == lexeme::kind::quoted_name) return next_.text != R"("")";
    if (next_.is != lexeme::kind::word || detail::is_reserved(next_.text)) return false;
    return !next_.text.starts_with('P') || !detail::scalar_literal::of(next_);  // A duration, such as P1D.
}

std::string cursor::name(std::string_view role) {
    if (!at_name()) fail_expecting(role);
    return take().value();
}

std::size_t cursor::add_marker() {
    if (markers_ == max_markers) reject_invalid("Too many markers(?). The maximum is {}", max_markers);
    return markers_++;
}

void cursor::fail_expecting(std::string_view expected) const {
    fail(fmt::format("expected {} but found {}", expected, describe(next_, source_)));
}

void cursor::fail(std::string_view problem) const {
    reject(errc::syntax_error, "{} {}", position(), problem);
}

}  // namespace cql::server
