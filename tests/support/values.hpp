#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include <cql/value.hpp>

namespace test {

/// A line of tests/vectors/values.jsonl.
struct value_vector {
    cql::type type;
    std::string literal;
    cql::blob bytes;
    cql::blob bytes_of_literal;  ///< Differs where the server makes something else of the literal.
    bool decode_only = false;
};

/// Their user types are in `keyspace`.
std::vector<value_vector> value_vectors(const std::string& keyspace);

std::string to_hex(cql::bytes_view bytes);

/// Calls `visit` for `described` and each type in it, the inner ones first.
void each_type_in(const cql::type& described, const std::function<void(const cql::type&)>& visit);

/// Whether `described` or a type in it is of that kind.
bool involves(const cql::type& described, cql::type_id id);

/// Random nested types that a server accepts for a column, and random values of them.
class value_maker {
public:
    value_maker(std::uint64_t seed, std::string keyspace) : random_{seed}, keyspace_{std::move(keyspace)} {}

    cql::type type(int depth) { return type(depth, false); }
    cql::value value(const cql::type& of) { return cql::value::from_bytes(of, bytes(of)); }

private:
    cql::type type(int depth, bool is_key);
    cql::blob bytes(const cql::type& of);
    cql::blob scalar(const cql::type& of);
    cql::blob noise(std::size_t size);
    std::size_t below(std::size_t limit) { return random_() % limit; }
    /// Of any magnitude up to that of `bits` bits.
    std::int64_t number(int bits);

    std::mt19937_64 random_;
    std::string keyspace_;
};

}  // namespace test
