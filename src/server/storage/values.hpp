#pragma once

#include <chrono>
#include <compare>
#include <concepts>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>
#include <cql/uuid.hpp>

/// Values in their wire form, which is also how they are stored: their checks and their order.
namespace cql::server {

/// Empty for null, which is not the same as no bytes.
using value = std::optional<blob>;

inline void write_value(detail::byte_buffer& out, const value& content) {
    content ? out.write_cell(*content) : out.write(detail::cell::null_size);
}

template <std::integral T>
[[nodiscard]] blob encode_integer(T number) {
    blob bytes(sizeof number);
    detail::store_big_endian(bytes.data(), number);
    return bytes;
}
[[nodiscard]] inline blob encode_boolean(bool truth) { return {static_cast<std::byte>(truth)}; }
[[nodiscard]] inline blob encode_text(std::string_view text) {
    return detail::to_blob(detail::as_bytes(text));
}
[[nodiscard]] inline blob encode_uuid(const uuid& id) { return detail::to_blob(id.bytes); }
[[nodiscard]] blob encode_text_map(const std::map<std::string, std::string>& entries);
/// `digits` are decimal, with no sign.
[[nodiscard]] blob encode_varint(std::string_view digits);

/// A list, set or map of valid `items`, in which a map's keys and values alternate. Sets and maps come out
/// sorted, with the last of equal keys.
[[nodiscard]] blob encode_collection(const type& of, std::span<const blob> items);
/// The reverse. Throws `errc::invalid_query` if `bytes` is not a collection or holds a null.
[[nodiscard]] std::vector<bytes_view> items_of(const type& of, bytes_view bytes);
/// The type of a collection's item at `index`.
[[nodiscard]] const type& item_type(const type& of, std::size_t index) noexcept;
[[nodiscard]] bool is_collection(const type& of) noexcept;

/// Whether values of a type without parameters can be checked, compared and stored.
[[nodiscard]] bool is_implemented(type_id id) noexcept;

[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

/// What a client sent as it is stored, with sets and maps sorted. Throws `errc::invalid_query` if it is
/// not a value of the type.
[[nodiscard]] blob validated(const type& of, bytes_view bytes);

/// Cassandra's order of two valid values.
[[nodiscard]] std::weak_ordering compare(const type& of, bytes_view a, bytes_view b);

/// A UUID of version 4 from two random numbers, or of version 1 from a time and one.
[[nodiscard]] uuid random_uuid(std::uint64_t high, std::uint64_t low) noexcept;
[[nodiscard]] uuid time_uuid(std::chrono::system_clock::time_point at, std::uint64_t low) noexcept;

}  // namespace cql::server
