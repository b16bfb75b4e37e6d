#pragma once

#include <string_view>
#include <tuple>
#include <utility>

#include <cql/detail/described.hpp>

namespace cql {
namespace detail {

/// A value for the markers of one name. `Value` is a reference until a statement has to keep it.
template <class Name, class Value>
struct named_value {
    Name name;
    Value value;
    bool is_field = false;  ///< It may go unused, and gives way to a value that was named by hand.
};

template <class... Named>
struct named_values {
    std::tuple<Named...> each;
};

template <class T>
constexpr bool is_named = false;
template <class... Named>
constexpr bool is_named<named_values<Named...>> = true;

}  // namespace detail

/// A value for every marker called `name`: one written `:name`, or a `?` for the column of that name. Letter
/// case counts only where it must. Use it directly as an argument of `bind`, `execute` or `query`, since it
/// only refers to `value`.
template <class T>
[[nodiscard]] auto named(std::string_view name, const T& value) noexcept {
    using entry = detail::named_value<std::string_view, const T&>;
    return detail::named_values<entry>{{entry{name, value}}};
}

/// `named` for each member of a struct listed with `BOOST_DESCRIBE_STRUCT`. Members that no marker asks for
/// are left out, and `named` values beside it take precedence.
template <class T>
[[nodiscard]] auto fields_of(const T& object) noexcept {
    static_assert(detail::described<T>,
                  "cqlpp: fields_of() takes a struct listed with BOOST_DESCRIBE_STRUCT");
    if constexpr (detail::described<T>) {
        using members = detail::described_members<T>;
        return std::apply(
            [](const auto&... values) {
                std::size_t index = 0;
                return detail::named_values<detail::named_value<std::string_view, decltype(values)>...>{
                    {{members::names[index++], values, true}...}};
            },
            members::tie(object));
    } else {
        return detail::named_values<>{};
    }
}

}  // namespace cql
