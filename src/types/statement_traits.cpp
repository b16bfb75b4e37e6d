#include "types/statement_traits.hpp"

#include <array>

#include "types/lexer.hpp"

namespace cql::detail {
namespace {

statement_traits::kind kind_of(const lexeme& first) noexcept {
    if (first.matches("select")) return statement_traits::kind::select;
    if (first.matches("use")) return statement_traits::kind::use;
    const bool writes = first.matches("insert") || first.matches("update") || first.matches("delete") ||
                        first.matches("begin");
    return writes ? statement_traits::kind::write : statement_traits::kind::other;
}

/// Whether `operand` follows `= name +` or `+=`, or the same with a minus, and is no collection or marker.
bool adds_to_counter(const std::array<lexeme, 3>& before, const lexeme& operand) noexcept {
    const auto& [equals, name, sign] = before;
    const bool is_name = name.is == lexeme::kind::word || name.is == lexeme::kind::quoted_name;
    const bool adds = sign.matches("+=") || sign.matches("-=") ||
                      ((sign.matches("+") || sign.matches("-")) && is_name && equals.matches("="));
    return adds && !operand.matches("{") && !operand.matches("[") && !operand.matches("?") &&
           !operand.matches(":");
}

}  // namespace

statement_traits classify(std::string_view cql) noexcept {
    lexer words{cql};
    lexeme next = words.next();
    statement_traits traits{.is = kind_of(next), .many_partitions = next.matches("begin")};
    for (std::array<lexeme, 3> before; next.is != lexeme::kind::end; next = words.next()) {
        if (next.matches("?")) ++traits.markers;
        if (traits.is != statement_traits::kind::write) continue;
        traits.conditional = traits.conditional || next.matches("if");
        traits.many_partitions = traits.many_partitions || next.matches("in");
        traits.counter = traits.counter || adds_to_counter(before, next);
        before = {before[1], before[2], next};
    }
    return traits;
}

}  // namespace cql::detail
