#include "server/language/cursor.hpp"

#include <algorithm>
#include <utility>

#include <cql/type.hpp>

#include "server/rejection.hpp"

namespace cql::server {
namespace {

constexpr std::size_t max_markers = 65'535;

/// Removes the first word of `phrase` and returns it.
std::string_view take_word(std::string_view& phrase) noexcept {
    const std::string_view word = phrase.substr(0, phrase.find(' '));
    phrase.remove_prefix(std::min(word.size() + 1, phrase.size()));
    return word;
}

std::string describe(const lexeme& found) {
    constexpr std::size_t longest = 40;
    if (found.is == lexeme::kind::end) return "the end of the statement";
    if (found.text.size() <= longest) return fmt::format("'{}'", found.text);
    return fmt::format("'{}...'", found.text.substr(0, longest));
}

}  // namespace

cursor::nesting::nesting(cursor& in) : in_{in} {
    if (in.depth_ == type::max_depth) in.fail(fmt::format("nested more than {} deep", type::max_depth));
    ++in.depth_;
}

lexeme cursor::take() noexcept { return std::exchange(next_, rest_.next()); }

bool cursor::accept(std::string_view phrase) noexcept {
    if (!next_.matches(take_word(phrase))) return false;
    detail::lexer ahead = rest_;
    while (!phrase.empty()) {
        if (!ahead.next().matches(take_word(phrase))) return false;
    }
    rest_ = ahead;
    take();
    return true;
}

void cursor::expect(std::string_view phrase) {
    while (!phrase.empty()) {
        const std::string_view word = take_word(phrase);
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
    return next_.is == lexeme::kind::word && !detail::is_reserved(next_.text);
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
    fail(fmt::format("expected {} but found {}", expected, describe(next_)));
}

void cursor::fail(std::string_view problem) const {
    reject(errc::syntax_error, "{} {}", position(), problem);
}

std::string cursor::position() const {
    const std::string_view before = source_.substr(0, next_.offset);
    const std::size_t line_start = before.rfind('\n') + 1;
    return fmt::format("line {}:{}", std::ranges::count(before, '\n') + 1, before.size() - line_start);
}

}  // namespace cql::server
