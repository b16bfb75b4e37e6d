#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace cql {

namespace detail {
template <class T>
concept text_like = std::convertible_to<const T&, std::string_view>;
}

/// A table, type or index: `"users"` in the session's keyspace, or `{"shop", "users"}`.
///
/// Like every name in the builder, these are exact. What CQL was given without quotes is in lower case, and a
/// dot is part of the name.
struct qualified_name {
    qualified_name() = default;
    qualified_name(const detail::text_like auto& object) : name{std::string_view{object}} {}
    /// Throws `errc::invalid_argument` if the keyspace's name is empty, rather than take it for the
    /// session's.
    qualified_name(std::string_view in_keyspace, std::string_view object);

    std::string keyspace;
    std::string name;
};

enum class sort_order : std::uint8_t { ascending, descending };

inline constexpr struct if_exists_t {
} if_exists;
inline constexpr struct if_not_exists_t {
} if_not_exists;

}  // namespace cql
