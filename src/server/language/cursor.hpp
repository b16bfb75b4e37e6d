#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "types/lexer.hpp"

namespace cql::server {

using detail::lexeme;

/// Where a text goes on behind `before`, such as `line 1:0`. As in Cassandra, lines count from 1, and columns
/// count characters from 0.
[[nodiscard]] std::string position_after(std::string_view before);

/// The parser's place in a text. A `phrase` is keywords and symbols with spaces between, such as
/// `IF NOT EXISTS`. Whatever fails throws `errc::syntax_error` with the line and column.
class cursor {
public:
    /// One term, type or relation, for a scope. Bounding their levels bounds the stack, and their number the
    /// tree.
    class nesting {
    public:
        explicit nesting(cursor& in);
        nesting(const nesting&) = delete;
        nesting& operator=(const nesting&) = delete;
        ~nesting() { --in_.depth_; }

    private:
        cursor& in_;
    };

    explicit cursor(std::string_view source) noexcept : source_{source}, rest_{source}, next_{rest_.next()} {}

    [[nodiscard]] const lexeme& peek() const noexcept { return next_; }
    /// The lexeme after `peek()`.
    [[nodiscard]] lexeme peek_second() const noexcept { return detail::lexer{rest_}.next(); }
    lexeme take() noexcept;

    [[nodiscard]] bool at_end() const noexcept { return next_.is == lexeme::kind::end; }
    [[nodiscard]] bool at(std::string_view phrase) const noexcept { return cursor{*this}.accept(phrase); }
    /// Passes over `phrase` if all of it comes next.
    bool accept(std::string_view phrase) noexcept;
    void expect(std::string_view phrase);
    /// Throws `not_implemented` if one of `phrases` comes next, naming it after `context`.
    void refuse(std::initializer_list<std::string_view> phrases, std::string_view context = {}) const;

    /// Whether a quoted name, or a word that is not reserved, comes next.
    [[nodiscard]] bool at_name() const;
    /// Takes a name. `role`, such as "a column name", is for the error.
    std::string name(std::string_view role);

    /// One or more of what `item(*this)` parses, with `separator` between them.
    template <class Parse>
    auto several(Parse item, std::string_view separator = ",") {
        std::vector<decltype(item(*this))> items;
        do {
            items.push_back(item(*this));
        } while (accept(separator));
        return items;
    }

    /// The same between parentheses.
    template <class Parse>
    auto parenthesised(Parse item) {
        expect("(");
        auto items = several(item);
        expect(")");
        return items;
    }

    /// Starts to count markers and terms anew.
    void start_statement() noexcept { markers_ = terms_ = 0; }
    /// Counts a bind marker, and returns how many came before it.
    std::size_t add_marker();

    [[nodiscard]] std::string position() const { return position_after(source_.substr(0, next_.offset)); }
    /// Says that `expected` should have come next.
    [[noreturn]] void fail_expecting(std::string_view expected) const;
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::string_view source_;
    detail::lexer rest_;
    lexeme next_;
    int depth_ = 0;
    std::size_t markers_ = 0;
    std::size_t terms_ = 0;
};

}  // namespace cql::server
