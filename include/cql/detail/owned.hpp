#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cql/codecs.hpp>

namespace cql {
namespace detail {

/// A copy of a C string, which keeps that name in error messages.
struct owned_c_string : std::optional<std::string> {};

/// Copies of the members of a described `Struct`.
template <class Struct, class Members>
struct owned_struct {
    Members members;
};

template <class T>
constexpr bool is_value_or = false;
template <class T, class Instead>
constexpr bool is_value_or<value_or<T, Instead>> = true;

}  // namespace detail

template <>
struct codec<detail::owned_c_string> : codec<std::optional<std::string>> {
    static std::string name() { return codec<const char*>::name(); }
};

template <class Struct, class Members>
struct codec<detail::owned_struct<Struct, Members>>
    : detail::named_fields<detail::described_members<Struct>, Members> {
    static const Members& tie(const detail::owned_struct<Struct, Members>& copy) noexcept {
        return copy.members;
    }
    static void encode(const detail::owned_struct<Struct, Members>& copy, const type& as, byte_writer& out) {
        codec::write(copy.members, as, out);
    }
};

}  // namespace cql

namespace cql::detail {

template <class T>
auto to_owned(const T& value);

template <class T>
using owned = decltype(to_owned(std::declval<T>()));

template <class T, class Instead>
auto owned_or(const value_or<T, Instead>& value) {
    using copy = value_or<owned<T>, Instead>;
    return value.has_value() ? copy{to_owned(*value)} : copy{};
}

template <class T>
auto owned_fields(const T& value) {
    const auto copy = [](const auto&... fields) {
        return std::tuple<owned<decltype(fields)>...>{to_owned(fields)...};
    };
    if constexpr (pair_like<T>) {
        return std::pair{to_owned(value.first), to_owned(value.second)};
    } else if constexpr (described<T>) {
        return owned_struct<T, decltype(std::apply(copy, codec<T>::tie(value)))>{
            std::apply(copy, codec<T>::tie(value))};
    } else {
        return std::apply(copy, value);
    }
}

/// A copy of `value` that binds the same and points to nothing of the caller's.
template <class T>
auto to_owned(const T& value) {
    if constexpr (!borrowing<T>) {
        return value;
    } else if constexpr (std::same_as<T, std::string_view>) {
        return std::string{value};
    } else if constexpr (one_of<T, const char*, char*>) {
        return owned_c_string{value ? std::optional<std::string>{value} : std::nullopt};
    } else if constexpr (std::same_as<T, bytes_view>) {
        return to_blob(value);
    } else if constexpr (is_value_or<T>) {
        return owned_or(value);
    } else if constexpr (made_of_fields<T>) {
        return owned_fields(value);
    } else if constexpr (requires { value.has_value(); }) {
        return value ? std::optional<owned<decltype(*value)>>{to_owned(*value)} : std::nullopt;
    } else {
        static_assert(
            range_of_values<T>,
            "cqlpp: CQL text keeps a copy of its values until it is prepared, and this type only borrows "
            "its data; bind it to a cql::prepared, or pass a type that owns it");
        std::vector<owned<element_of<T>>> copy;
        copy.reserve(size_of(value));
        for (const auto& element : value) copy.push_back(to_owned<element_of<T>>(element));
        return copy;
    }
}

}  // namespace cql::detail
