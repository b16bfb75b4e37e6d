#pragma once

#include <cstddef>
#include <tuple>

#include <cql/codecs.hpp>

namespace cql::detail {

/// About how many bytes a value takes, on the wire or in memory.
template <class T>
std::size_t footprint(const T& value) noexcept {
    if constexpr (requires { codec<T>::footprint(value); }) {
        return codec<T>::footprint(value);
    } else if constexpr (made_of_fields<T>) {
        const auto sum = [](const auto&... fields) {
            return (0 + ... + (sizeof(std::int32_t) + footprint(fields)));
        };
        return std::apply(sum, codec<T>::tie(value));
    } else if constexpr (requires { std::begin(value); }) {
        if constexpr (std::is_scalar_v<element_of<T>>) {
            return size_of(value) * sizeof(element_of<T>);
        } else {
            std::size_t sum = 0;
            for (const auto& element : value) sum += sizeof(std::int32_t) + footprint(element);
            return sum;
        }
    } else if constexpr (one_of<T, const char*, char*>) {
        return value ? std::string_view{value}.size() : 0;
    } else if constexpr (optional_like<T>) {
        return value.has_value() ? footprint(*value) : 0;
    } else {
        return sizeof value;
    }
}

}  // namespace cql::detail
