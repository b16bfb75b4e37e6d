#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cql/collections.hpp>

namespace cql {
namespace detail {

/// A copy of a C string, which keeps that name in error messages.
struct owned_c_string : std::optional<std::string> {};

}  // namespace detail

template <>
struct codec<detail::owned_c_string> : codec<std::optional<std::string>> {
    static std::string name() { return codec<const char*>::name(); }
};

}  // namespace cql

namespace cql::detail {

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
    } else if constexpr (requires { value.has_value(); }) {
        return value ? std::optional<decltype(to_owned(*value))>{to_owned(*value)} : std::nullopt;
    } else if constexpr (range_of_pairs<T>) {
        using entry = std::pair<decltype(to_owned(std::declval<key_of<T>>())),
                                decltype(to_owned(std::declval<mapped_of<T>>()))>;
        std::vector<entry> copy;
        for (const auto& [key, mapped] : value) copy.emplace_back(to_owned(key), to_owned(mapped));
        return copy;
    } else {
        static_assert(
            range_of_values<T>,
            "cqlpp: CQL text keeps a copy of its values until it is prepared, and this type only borrows "
            "its data; bind it to a cql::prepared, or pass a type that owns it");
        std::vector<decltype(to_owned(std::declval<element_of<T>>()))> copy;
        for (const element_of<T>& element : value) copy.push_back(to_owned(element));
        return copy;
    }
}

}  // namespace cql::detail
