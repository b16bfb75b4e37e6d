#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <cql/detail/bytes.hpp>

namespace cql {

/// The CQL types `uuid` and `timeuuid`. The default is all zeros. Comparison is by bytes, which is not the
/// order that the server sorts them in.
struct uuid {
    std::array<std::byte, 16> bytes{};

    /// Empty unless `text` is 8-4-4-4-12 hexadecimal digits, in either letter case.
    [[nodiscard]] static std::optional<uuid> parse(std::string_view text) noexcept;
    /// A version 4 UUID from the system's cryptographic generator.
    [[nodiscard]] static uuid random();

    [[nodiscard]] int version() const noexcept { return std::to_integer<int>(bytes[6]) >> 4; }

    friend auto operator<=>(const uuid&, const uuid&) = default;
};

[[nodiscard]] std::string to_string(const uuid& id);
std::ostream& operator<<(std::ostream& out, const uuid& id);

}  // namespace cql

template <>
struct std::hash<cql::uuid> {
    std::size_t operator()(const cql::uuid& id) const noexcept {
        return std::hash<std::string_view>{}(cql::detail::as_text(id.bytes));
    }
};
