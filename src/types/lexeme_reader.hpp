#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <cql/error.hpp>

#include "types/lexer.hpp"

namespace cql::detail {

/// Steps through the text of a type or a literal. Its errors are `errc::invalid_argument`; they give the
/// position, and quote none of the text, which may be a secret.
class lexeme_reader {
public:
    /// `subject` is what the text should be, such as "a type".
    lexeme_reader(std::string_view text, std::string subject)
        : rest_{text}, next_{rest_.next()}, subject_{std::move(subject)} {}

    [[nodiscard]] const lexeme& peek() const noexcept { return next_; }
    lexeme take() noexcept { return std::exchange(next_, rest_.next()); }

    bool accept(std::string_view keyword_or_symbol) noexcept {
        if (!next_.matches(keyword_or_symbol)) return false;
        take();
        return true;
    }
    void expect(std::string_view symbol) {
        if (!accept(symbol)) fail(next_, "expected " + quote_string(symbol));
    }
    void expect_end() const {
        if (next_.is != lexeme::kind::end) fail(next_, "expected the end");
    }
    lexeme expect_name(std::string_view of) {
        if (next_.is != lexeme::kind::word && next_.is != lexeme::kind::quoted_name)
            fail(next_, "expected the name of " + std::string{of});
        return take();
    }

    [[noreturn]] void fail(const lexeme& at, const std::string& why) const {
        throw error{errc::invalid_argument,
                    "cannot read " + subject_ + ": at offset " + std::to_string(at.offset) + ", " + why};
    }

private:
    lexer rest_;
    lexeme next_;
    std::string subject_;
};

}  // namespace cql::detail
