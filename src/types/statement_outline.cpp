#include "types/statement_outline.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "types/lexer.hpp"
#include "types/statement_traits.hpp"

namespace cql::detail {
namespace {

using kind = lexeme::kind;

/// Such as P1Y2M or PT5S, which the lexer cannot tell from a name.
bool looks_like_duration(std::string_view word) noexcept {
    return word.size() > 2 && word.front() == 'P' &&
           word.find_first_not_of("0123456789YMWDTHS", 1) == word.npos &&
           word.find_first_of("0123456789") != word.npos;
}

bool is_literal(const lexeme& each) noexcept {
    if (each.is != kind::word) return each.is != kind::symbol && each.is != kind::quoted_name;
    return each.matches("true") || each.matches("false") || each.matches("nan") || each.matches("infinity") ||
           looks_like_duration(each.text);
}

/// Lexemes keep their spelling, and any gap between two becomes one space.
std::string without_literals(std::string_view cql) {
    std::string text;
    lexer words{cql};
    std::size_t end = 0;
    lexeme before;
    for (lexeme next = words.next(); next.is != kind::end; before = std::exchange(next, words.next())) {
        if (!text.empty() && next.offset != end) text += ' ';
        // A value in double quotes is a common mistake.
        const bool is_meant_as_value = next.is == kind::quoted_name && before.matches("=");
        text += is_literal(next) || is_meant_as_value ? "?" : next.text;
        end = next.offset + next.text.size();
    }
    return text;
}

void find_table(std::string_view cql, statement_outline& into) {
    const auto is_name = [](const lexeme& each) {
        return each.is == kind::word || each.is == kind::quoted_name;
    };
    lexer words{cql};
    lexeme next = words.next();
    while (next.is != kind::end && !next.matches("from") && !next.matches("into") && !next.matches("update"))
        next = words.next();
    if (next = words.next(); !is_name(next)) return;
    into.table = next.value();
    if (!words.next().matches(".")) return;
    next = words.next();
    into.keyspace = std::exchange(into.table, is_name(next) ? next.value() : "");
}

}  // namespace

statement_outline outline(std::string_view cql) {
    constexpr std::array<std::string_view, 13> operations{"SELECT", "INSERT", "UPDATE",  "DELETE",   "BEGIN",
                                                          "CREATE", "ALTER",  "DROP",    "TRUNCATE", "GRANT",
                                                          "REVOKE", "LIST",   "DESCRIBE"};
    const lexeme first = lexer{cql}.next();
    const auto* const found =
        std::ranges::find_if(operations, [&](std::string_view each) { return first.matches(each); });
    if (found == operations.end()) return {};
    if (classify(cql).is == statement_traits::kind::other)
        return {.operation = std::string{*found}, .text = std::string{*found}};
    if (*found == "BEGIN") return {.operation = "BATCH", .text = without_literals(cql)};

    statement_outline made{.operation = std::string{*found}, .text = without_literals(cql)};
    find_table(cql, made);
    return made;
}

}  // namespace cql::detail
