#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>

#include "types/lexer.hpp"

namespace cql::detail {

/// The literal of a value that has no parts. Null is not one.
struct scalar_literal {
    enum class kind : std::uint8_t { boolean, integer, decimal, string, hex, uuid, duration };

    kind is = kind::integer;
    std::string text;  ///< As `lexeme::value` gives it, after any minus sign.

    /// Empty unless `word`, after a minus sign if `negative`, is such a literal.
    [[nodiscard]] static std::optional<scalar_literal> of(const lexeme& word, bool negative = false);

    /// Whether Cassandra takes this kind of literal for the type. A custom type takes only `hex`.
    [[nodiscard]] bool suits(const type& as) const noexcept;

    /// The bytes that Cassandra makes of it. Throws `errc::type_mismatch` unless it `suits` the type, and
    /// `errc::bad_value` if it is out of range or malformed; a number may have `varint::max_digits` digits.
    /// No message quotes the text.
    [[nodiscard]] blob encode(const type& as) const;
};

}  // namespace cql::detail
