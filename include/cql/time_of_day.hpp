#pragma once

#include <compare>
#include <iosfwd>

#include <cql/codec.hpp>
#include <cql/detail/chrono.hpp>

namespace cql {

/// The CQL type `time`.
struct time_of_day {
    std::chrono::nanoseconds since_midnight{};

    /// Empty unless `text` is `hh:mm:ss`, maybe with a fraction of up to nine digits.
    [[nodiscard]] static std::optional<time_of_day> parse(std::string_view text) noexcept;

    /// Whether it is within a day. No other can be bound or read.
    [[nodiscard]] constexpr bool ok() const noexcept {
        return since_midnight.count() >= 0 && since_midnight < std::chrono::days{1};
    }

    friend auto operator<=>(const time_of_day&, const time_of_day&) = default;
};

/// Such as `08:30:00.000000000`.
[[nodiscard]] std::string to_string(time_of_day time);
std::ostream& operator<<(std::ostream& out, time_of_day time);

template <>
struct codec<time_of_day> : detail::accepting<type_id::time> {
    static constexpr std::size_t usual_size = sizeof(std::int64_t);
    static std::string name() { return "cql::time_of_day"; }
    static void encode(time_of_day value, const type&, byte_writer& out) {
        out.write(std::int64_t{checked(value).since_midnight.count()});
    }
    static time_of_day decode(bytes_view bytes, const type&) {
        return checked({std::chrono::nanoseconds{detail::load_exactly<std::int64_t>(bytes)}});
    }

private:
    static time_of_day checked(time_of_day value) {
        if (!value.ok()) [[unlikely]]
            detail::throw_bad_value("a time of day is from 0 to just under 24 hours");
        return value;
    }
};

}  // namespace cql
