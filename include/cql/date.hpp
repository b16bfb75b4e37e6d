#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>

#include <cql/codec.hpp>
#include <cql/detail/chrono.hpp>

namespace cql {

/// The CQL type `date` over its whole range, some 5.8 million years each way from 1970.
struct date {
    std::int32_t days_since_1970 = 0;

    /// Empty unless `text` is a day of the Gregorian calendar as `yyyy-mm-dd`. A year before 0 or after 9999
    /// has a sign.
    [[nodiscard]] static std::optional<date> parse(std::string_view text) noexcept;

    [[nodiscard]] constexpr std::chrono::sys_days to_sys_days() const noexcept {
        return std::chrono::sys_days{std::chrono::days{days_since_1970}};
    }

    friend auto operator<=>(const date&, const date&) = default;
};

[[nodiscard]] std::string to_string(date day);
std::ostream& operator<<(std::ostream& out, date day);

template <>
struct codec<date> : detail::accepting<type_id::date> {
    static constexpr std::uint32_t day_of_1970 = 0x8000'0000;
    static constexpr std::size_t usual_size = sizeof(std::uint32_t);
    static std::string name() { return "cql::date"; }
    static void encode(date value, const type&, byte_writer& out) {
        out.write(static_cast<std::uint32_t>(value.days_since_1970) + day_of_1970);
    }
    static date decode(bytes_view bytes, const type&) {
        return {static_cast<std::int32_t>(detail::load_exactly<std::uint32_t>(bytes) - day_of_1970)};
    }
};

template <>
struct codec<std::chrono::sys_days> : detail::accepting<type_id::date> {
    static constexpr std::size_t usual_size = codec<date>::usual_size;
    static std::string name() { return "std::chrono::sys_days"; }
    static void encode(std::chrono::sys_days value, const type& as, byte_writer& out) {
        codec<date>::encode({detail::checked_cast<std::int32_t>(value.time_since_epoch().count())}, as, out);
    }
    static std::chrono::sys_days decode(bytes_view bytes, const type& as) {
        return codec<date>::decode(bytes, as).to_sys_days();
    }
};

namespace detail {
/// `std::chrono::year_month_day`, known by its members because `detail/chrono.hpp` does not declare it.
template <class Day>
concept calendar_day = requires(const Day day) {
    { day.year() / day.month() / day.day() } -> std::same_as<Day>;
} && std::convertible_to<std::chrono::sys_days, Day>;
}  // namespace detail

template <detail::calendar_day Day>
struct codec<Day> : detail::accepting<type_id::date> {
    static constexpr std::size_t usual_size = codec<date>::usual_size;
    static std::string name() { return "std::chrono::year_month_day"; }
    static void encode(Day value, const type& as, byte_writer& out) {
        if (!value.ok()) detail::throw_bad_value("there is no such day");
        codec<std::chrono::sys_days>::encode(value, as, out);
    }
    static Day decode(bytes_view bytes, const type& as) {
        using year = decltype(Day{}.year());
        constexpr std::chrono::sys_days first = year::min() / 1 / 1;
        constexpr std::chrono::sys_days last = year::max() / 12 / 31;
        const std::chrono::sys_days day = codec<std::chrono::sys_days>::decode(bytes, as);
        if (day < first || day > last)
            detail::throw_bad_value("the year is out of range; cql::date holds every one");
        return day;
    }
};

}  // namespace cql
