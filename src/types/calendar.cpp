#include "types/calendar.hpp"

#include <algorithm>
#include <chrono>
#include <ostream>

#include <fmt/format.h>

#include <cql/date.hpp>
#include <cql/time_of_day.hpp>

#include "types/text_scanner.hpp"

namespace cql {
namespace {

namespace chrono = std::chrono;
using detail::text_scanner;

/// The calendar repeats after an era, which takes the standard library's years as far as CQL's.
constexpr std::int64_t years_per_era = 400;
constexpr std::int64_t days_per_era = 146'097;

/// Reads the `-mm-dd` of a day in `year`, as days since 1970. Unless `strict`, it takes one digit for two
/// and 30 February for the month's last day, as Cassandra does in a timestamp.
std::int64_t read_day(text_scanner& in, std::int64_t year, bool strict) noexcept {
    const std::size_t fewest = strict ? 2 : 1;
    in.expect("-");
    const chrono::month month{static_cast<unsigned>(in.number(fewest, 2, 12))};
    in.expect("-");
    const chrono::day day{static_cast<unsigned>(in.number(fewest, 2, 31))};
    in.require(month.ok() && day.ok());
    if (!month.ok()) return 0;

    const chrono::year_month within_era = chrono::year{static_cast<int>(year % years_per_era)} / month;
    const chrono::day last = (within_era / chrono::last).day();
    in.require(!strict || day <= last);
    return chrono::sys_days{within_era / std::min(day, last)}.time_since_epoch().count() +
           year / years_per_era * days_per_era;
}

chrono::nanoseconds read_time(text_scanner& in, bool needs_seconds) noexcept {
    chrono::nanoseconds time = chrono::hours{in.number(1, 2, 23)};
    in.expect(":");
    time += chrono::minutes{in.number(1, 2, 59)};
    if (!in.accept(":")) {
        in.require(!needs_seconds);
        return time;
    }
    time += chrono::seconds{in.number(1, 2, 59)};
    if (!in.accept(".")) return time;
    in.require(in.at_digit());
    for (chrono::nanoseconds unit{100'000'000}; unit.count() > 0 && in.at_digit(); unit /= 10)
        time += in.number(1, 1, 9) * unit;
    return time;
}

chrono::minutes read_zone(text_scanner& in) noexcept {
    in.accept(" ");
    if (in.accept("Z")) return {};
    if (!in.accept("UTC")) in.accept("GMT");
    const bool behind = in.accept("-");
    if (!behind && !in.accept("+")) return {};
    chrono::minutes offset = chrono::hours{in.number(1, 2, 18)};
    if (in.accept(":") || in.at_digit()) offset += chrono::minutes{in.number(1, 2, 59)};
    return behind ? -offset : offset;
}

}  // namespace

std::optional<date> date::parse(std::string_view text) noexcept {
    text_scanner in{text};
    const bool negative = in.accept("-");
    const bool has_sign = negative || in.accept("+");
    const std::int64_t year = in.number(4, has_sign ? 7 : 4, INT32_MAX);
    const std::int64_t days = read_day(in, negative ? -year : year, true);
    if (!in.succeeded() || !std::in_range<std::int32_t>(days)) return std::nullopt;
    return date{static_cast<std::int32_t>(days)};
}

std::string to_string(date day) {
    const chrono::year_month_day civil{chrono::sys_days{chrono::days{day.days_since_1970 % days_per_era}}};
    const std::int64_t year = int{civil.year()} + day.days_since_1970 / days_per_era * years_per_era;
    const std::string_view sign = year < 0 ? "-" : year > 9999 ? "+" : "";
    return fmt::format("{}{:04}-{:02}-{:02}", sign, std::abs(year), unsigned{civil.month()},
                       unsigned{civil.day()});
}

std::optional<time_of_day> time_of_day::parse(std::string_view text) noexcept {
    text_scanner in{text};
    const time_of_day time{read_time(in, true)};
    return in.succeeded() ? std::optional{time} : std::nullopt;
}

std::string to_string(time_of_day time) {
    if (!time.ok()) return fmt::format("{}ns", time.since_midnight.count());
    const chrono::hh_mm_ss parts{time.since_midnight};
    return fmt::format("{:02}:{:02}:{:02}.{:09}", parts.hours().count(), parts.minutes().count(),
                       parts.seconds().count(), parts.subseconds().count());
}

std::ostream& operator<<(std::ostream& out, date day) { return out << to_string(day); }
std::ostream& operator<<(std::ostream& out, time_of_day time) { return out << to_string(time); }

std::optional<timestamp> detail::parse_timestamp(std::string_view text) noexcept {
    text_scanner in{text};
    timestamp at{chrono::days{read_day(in, in.number(1, 4, 9999), false)}};
    if (in.accept("T") || (in.accept(" ") && in.at_digit()))
        at += chrono::floor<chrono::milliseconds>(read_time(in, false));
    at -= read_zone(in);
    return in.succeeded() ? std::optional{at} : std::nullopt;
}

std::optional<std::string> detail::spell_timestamp(timestamp at) {
    constexpr chrono::sys_days first = chrono::year{1} / 1 / 1;
    constexpr chrono::sys_days end = chrono::year{10'000} / 1 / 1;
    if (at < first || at >= end) return std::nullopt;
    const chrono::sys_days day = chrono::floor<chrono::days>(at);
    return fmt::format("{}T{:.12}Z",
                       to_string(date{static_cast<std::int32_t>(day.time_since_epoch().count())}),
                       to_string(time_of_day{at - day}));
}

}  // namespace cql
