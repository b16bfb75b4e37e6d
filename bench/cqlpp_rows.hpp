// How the cqlpp client reads rows.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <tuple>

#include <cql/result.hpp>

#include "workload.hpp"

namespace bench {

struct wide_row {
    std::int64_t id;
    cql::timestamp ts;
    double score;
    bool flag;
    std::string_view name;
    cql::uuid tag;
};
BOOST_DESCRIBE_STRUCT(wide_row, (), (id, ts, score, flag, name, tag))

/// The tally of workload.hpp.
template <class T>
[[gnu::always_inline]] inline std::int64_t tally_of(const T& value) {
    std::int64_t sum = 0;
    if constexpr (std::signed_integral<T>) {
        sum = std::int64_t{value};
    } else if constexpr (std::convertible_to<T, std::string_view> || std::same_as<T, cql::bytes_view>) {
        sum = std::ssize(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value) sum = tally_of(*value);
    } else if constexpr (requires { typename T::allocator_type; }) {
        for (const auto& item : value) sum += tally_of(item);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        std::apply([&](const auto&... parts) { sum = (tally_of(parts) + ...); }, value);
    } else if constexpr (boost::describe::has_describe_members<T>::value) {
        boost::mp11::mp_for_each<boost::describe::describe_members<T, boost::describe::mod_public>>(
            [&](auto member) { sum += tally_of(value.*member.pointer); });
    } else {
        sum = 1;
    }
    return sum;
}

/// Reads every value of every row.
template <class Row>
std::int64_t tally_rows(const cql::rows<Row>& rows) {
    std::int64_t sum = 0;
    for (const Row& row : rows) {
        keep(row);
        sum += tally_of(row);
    }
    return sum;
}

/// Gives the tally of a page.
using page_reader = std::int64_t (*)(const cql::result&);

/// Ends the process if there is no such shape.
page_reader reader_of(std::string_view shape);

}  // namespace bench
