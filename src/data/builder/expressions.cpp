#include <cql/builder/expressions.hpp>

#include "data/builder/spelling.hpp"

namespace cql {
namespace {

/// `function(a, b)`.
detail::fragment with_arguments(std::string function, const auto& arguments) {
    detail::fragment list;
    for (const auto& each : arguments) list.join(", ", each.cql());
    return detail::fragment{std::move(function)} << "(" << list << ")";
}

/// A token is a `bigint` or a `varint`, by the partitioner, and an integer that fits suits both.
detail::fragment token_as_number(const token& position) {
    const std::string digits = to_string(position);
    if (const auto small = detail::parse_integer<std::int64_t>(digits))
        return detail::fragment::bound(*small);
    return detail::fragment::bound(*varint::parse(digits));
}

}  // namespace

term::term(const token& position) : cql_{token_as_number(position)} {}
term::term(const operand& computed) : cql_{computed.cql()} {}

operand operand::named(std::string_view column_name) {
    return operand{detail::fragment{detail::identifier(column_name)}};
}

operand operand::operator[](const term& key) const {
    return operand{detail::fragment{cql_} << "[" << key.cql() << "]"};
}

operand operand::field(std::string_view name) const {
    return operand{detail::fragment{cql_} << "." << detail::identifier(name)};
}

operand operand::as(std::string_view alias) const {
    return operand{detail::fragment{cql_} << " AS " << detail::identifier(alias)};
}

relation operand::compare(std::string_view sign, const term& other) const {
    return relation{detail::fragment{cql_} << sign << other.cql()};
}

operand cols(const std::vector<operand>& names) { return operand{with_arguments("", names)}; }

operand token_of(const std::vector<operand>& key_columns) {
    return operand{with_arguments("token", key_columns)};
}

operand token_for(const std::vector<term>& key_values) {
    return operand{with_arguments("token", key_values)};
}

operand call(const qualified_name& function, const std::vector<term>& arguments) {
    detail::fragment called = with_arguments(detail::full_identifier(function), arguments);
    called.forbid_repeats();
    return operand{std::move(called)};
}

operand count_rows() { return operand{detail::fragment{"count(*)"}}; }
operand ttl_of(const operand& column) { return operand{with_arguments("ttl", std::span{&column, 1})}; }
operand writetime_of(const operand& column) {
    return operand{with_arguments("writetime", std::span{&column, 1})};
}

}  // namespace cql
