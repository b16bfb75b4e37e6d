#include "types/if_clauses.hpp"

#include <utility>

#include "types/lexer.hpp"

namespace cql::detail {

std::vector<std::vector<std::string>> if_clauses(std::string_view cql) {
    std::vector<std::vector<std::string>> clauses;
    lexer words{cql};
    bool is_in_clause = false;
    for (lexeme before, next = words.next(); next.is != lexeme::kind::end;
         before = std::exchange(next, words.next())) {
        if (next.matches("if")) {
            clauses.emplace_back();
            is_in_clause = true;
        } else if (next.matches("using") || next.matches("insert") || next.matches("update") ||
                   next.matches("delete")) {
            is_in_clause = false;
        } else if (is_in_clause && (before.matches("if") || before.matches("and")) && !next.matches("not") &&
                   !next.matches("exists")) {
            clauses.back().push_back(next.value());
        }
    }
    return clauses;
}

}  // namespace cql::detail
