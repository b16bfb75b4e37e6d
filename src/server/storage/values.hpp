#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/uuid.hpp>

#include "types/value_rules.hpp"

/// Values are stored in their wire form. These make the ones that the server writes itself.
namespace cql::server {

using detail::compare;
using detail::is_collection;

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
/// Of a valid value of that width; one without bytes counts as 0.
template <std::integral T>
[[nodiscard]] T decode_integer(bytes_view bytes) {
    return bytes.empty() ? T{0} : detail::byte_reader{bytes}.read<T>();
}
[[nodiscard]] inline blob encode_boolean(bool truth) { return {static_cast<std::byte>(truth)}; }
[[nodiscard]] inline blob encode_text(std::string_view text) {
    return detail::to_blob(detail::as_bytes(text));
}
[[nodiscard]] inline blob encode_uuid(const uuid& id) { return detail::to_blob(id.bytes); }
[[nodiscard]] blob encode_text_map(const std::map<std::string, std::string>& entries);
[[nodiscard]] blob encode_text_list(std::span<const std::string> items);
[[nodiscard]] blob encode_text_set(std::span<const std::string> items);

/// Copies of what `detail::split_items` finds; none for null.
[[nodiscard]] std::vector<value> items_of(const type& of, const value& whole);

/// Of two valid values.
[[nodiscard]] inline bool same(const type& of, bytes_view a, bytes_view b) {
    return std::is_eq(compare(of, a, b));
}

}  // namespace cql::server
