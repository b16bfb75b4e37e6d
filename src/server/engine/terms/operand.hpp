#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/engine/compiler.hpp"
#include "server/engine/terms/scope.hpp"

namespace cql::server {

/// Whether that kind of constant can stand for a value of the type.
[[nodiscard]] bool suits(const detail::scalar_literal& constant, const type& as) noexcept;

/// A term that has been checked against the type it must have, and gives its value for each request.
class operand {
public:
    using formula = std::function<value(const scope&)>;

    /// Enters its markers in the signature. `receiver` names them, and the place in errors.
    operand(compilation& unit, const ast::term& term, std::string receiver, type of);

    /// Its index, if it is a marker.
    [[nodiscard]] std::optional<std::size_t> marker() const noexcept { return marker_; }
    [[nodiscard]] bool is_unset(const scope& in) const noexcept {
        return marker_ && in.values[*marker_].size == detail::cell::unset_size;
    }

    /// Throws if it is unset, or if what was bound is not of its type.
    [[nodiscard]] value evaluate(const scope& in) const;
    /// The same where null is an error too.
    [[nodiscard]] blob require(const scope& in) const;

private:
    /// As in Cassandra, a term must fit the hint that it is behind, but is read as the receiver's type.
    void compile(compilation& unit, const ast::term& term, const type& hinted);
    void compile_items(compilation& unit, const ast::term& literal);
    [[nodiscard]] std::vector<const ast::term*> items_in_order(const ast::term& literal) const;
    [[nodiscard]] std::string item_name(std::size_t index) const;

    std::string receiver_;
    type type_;
    std::optional<std::size_t> marker_;
    formula formula_;  ///< Empty for a marker or a literal.
    value literal_;
};

/// What stands behind a comparison: one term, or for IN any number, or a marker for a list of them.
class choices {
public:
    choices(compilation& unit, ast::comparison is, const ast::term& term, const std::string& receiver,
            const type& of);

    /// The operand, if there is always just one.
    [[nodiscard]] const operand* single() const noexcept {
        return operands_.size() == 1 && !list_ ? operands_.data() : nullptr;
    }
    [[nodiscard]] std::vector<value> evaluate(const scope& in) const;

private:
    std::vector<operand> operands_;
    std::optional<type> list_;  ///< The type of the one operand, after `IN ?`.
};

/// The operand of an option such as LIMIT, if the statement has it.
[[nodiscard]] std::optional<operand> option_operand(compilation& unit, const std::optional<ast::term>& term,
                                                    std::string name, type of);

/// The number in such an operand; empty if there is none or it is unset.
template <std::integral T>
[[nodiscard]] std::optional<T> integer_option(const std::optional<operand>& term, const scope& in) {
    if (!term || term->is_unset(in)) return std::nullopt;
    return decode_integer<T>(term->require(in));
}

}  // namespace cql::server
