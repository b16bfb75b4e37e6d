#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <cql/detail/bytes.hpp>
#include <cql/detail/chrono.hpp>

namespace cql {

/// The CQL types `uuid` and `timeuuid`. The default is all zeros. Comparison is by bytes, which is not the
/// order that the server sorts them in: see `timeuuid_order`.
struct uuid {
    /// The unit of a time-based UUID's clock, which runs from the year 1582 to 5236.
    using ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

    std::array<std::byte, 16> bytes{};

    /// Empty unless `text` is 8-4-4-4-12 hexadecimal digits, in either letter case.
    [[nodiscard]] static std::optional<uuid> parse(std::string_view text) noexcept;
    /// A version 4 UUID from the system's cryptographic generator.
    [[nodiscard]] static uuid random();
    /// A time-based (version 1) UUID. Each is later than all that this process made before, on any thread.
    /// In place of a network address it has 61 random bits, which a forked child draws anew.
    [[nodiscard]] static uuid now();

    /// The same two from the caller's own random bits and time. A time out of range throws
    /// `errc::invalid_argument`.
    [[nodiscard]] static uuid from_random(std::uint64_t high, std::uint64_t low) noexcept;
    [[nodiscard]] static uuid from_time(std::chrono::sys_time<ticks> at, std::uint64_t random_bits);

    /// The first and last timeuuid of a millisecond, as CQL's `minTimeuuid` and `maxTimeuuid` give them.
    /// They are bounds for a query, and are not unique.
    template <class Duration>
    [[nodiscard]] static uuid min_at(std::chrono::sys_time<Duration> at) {
        return bound(std::chrono::floor<std::chrono::milliseconds>(at.time_since_epoch()), false);
    }
    template <class Duration>
    [[nodiscard]] static uuid max_at(std::chrono::sys_time<Duration> at) {
        return bound(std::chrono::floor<std::chrono::milliseconds>(at.time_since_epoch()), true);
    }

    [[nodiscard]] int version() const noexcept { return std::to_integer<int>(bytes[6]) >> 4; }
    /// When it was made, rounded down. Throws `errc::invalid_argument` unless it is time-based.
    [[nodiscard]] std::chrono::sys_time<std::chrono::microseconds> time() const;

    friend auto operator<=>(const uuid&, const uuid&) = default;

private:
    static uuid bound(std::chrono::milliseconds since_1970, bool is_upper);
};

/// The order of a `timeuuid` column, for `std::sort`, `std::set` and the like: by time, and then by the
/// last eight bytes, each taken as signed.
struct timeuuid_order {
    [[nodiscard]] static std::strong_ordering compare(const uuid& a, const uuid& b) noexcept;
    bool operator()(const uuid& a, const uuid& b) const noexcept { return std::is_lt(compare(a, b)); }
};

/// The order of a `uuid` column: by version, then by time if they have one, and then by bytes.
struct uuid_order {
    [[nodiscard]] static std::strong_ordering compare(const uuid& a, const uuid& b) noexcept;
    bool operator()(const uuid& a, const uuid& b) const noexcept { return std::is_lt(compare(a, b)); }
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
