#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace cql::detail {

/// One word, literal or sign of CQL.
struct lexeme {
    enum class kind : std::uint8_t {
        end,
        word,         ///< A keyword or an unquoted name.
        quoted_name,  ///< "Name"
        string,       ///< 'text' or $$text$$
        integer,      ///< Digits. A minus sign before a number is a symbol of its own.
        decimal,      ///< With a fraction or an exponent.
        duration,     ///< 1h30m or P0001-02-03T04:05:06. One such as P1Y2M is a `word`.
        hex,          ///< 0xCAFE
        uuid,
        symbol,   ///< One sign, or one of <= >= != += -=
        invalid,  ///< A stray byte, or a string, name or comment that never ends.
    };

    kind is = kind::end;
    std::string_view text;   ///< As written, quotes included.
    std::size_t offset = 0;  ///< Of `text` in the source.

    /// Whether this is the given keyword, in any letter case, or the given symbol.
    [[nodiscard]] bool matches(std::string_view keyword_or_symbol) const noexcept;
    /// A word in lower case; a quoted name or string without its quoting; anything else as written.
    [[nodiscard]] std::string value() const;
};

/// Splits CQL into lexemes, skipping white space and comments. It never fails: see `kind::invalid`.
class lexer {
public:
    explicit lexer(std::string_view source) noexcept : source_{source} {}

    /// At the end, gives `kind::end` for ever.
    lexeme next() noexcept;

private:
    std::string_view source_;
    std::size_t at_ = 0;
};

/// `quote_name`, but without the quotes where they make no difference.
[[nodiscard]] std::string spell_name(std::string_view name);

/// Whether `word` is a keyword that can be a name only in quotes.
[[nodiscard]] bool is_reserved(std::string_view word);

}  // namespace cql::detail
