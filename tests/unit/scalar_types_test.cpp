#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <cql/boost_uuid.hpp>
#include <cql/codecs.hpp>
#include <cql/multiprecision.hpp>

#include "support/failures.hpp"
#include "support/values.hpp"

namespace chrono = std::chrono;
namespace mp = boost::multiprecision;
using namespace std::chrono_literals;
using cql::type_id;
using cql::value;
using test::check_error;
using test::failure_of;
using test::to_hex;

namespace {

/// Checks that `typed` is that literal, both ways.
template <class T>
void check_scalar_both_ways(type_id of, const std::string& literal, const T& typed) {
    INFO(literal);
    const value parsed = value::parse(of, literal);
    CHECK(value{of, typed} == parsed);
    CHECK((parsed.as<T>() == typed));
}

template <class T>
void check_unreadable(type_id of, const char* literal, const char* reason) {
    check_error(failure_of([&] { return value::parse(of, literal).as<T>(); }), cql::errc::bad_value,
                {reason});
}

void check_unbindable(type_id of, const auto& typed, const char* reason) {
    check_error(failure_of([&] { return value{of, typed}; }), cql::errc::bad_value, {reason});
}

cql::uuid uuid_of(std::string_view text) { return cql::uuid::parse(text).value(); }

enum class colour : std::uint8_t { red = 1, green = 200 };
BOOST_DESCRIBE_ENUM(colour, red, green)

}  // namespace

TEST_CASE("a varint takes as few bytes as hold it, on both sides of every byte boundary") {
    for (std::size_t size = 1; size <= 40; ++size) {
        const mp::cpp_int edge = mp::cpp_int{1} << (8 * size - 1);
        const std::string zeros(2 * size - 2, '0');
        const std::string ones(2 * size - 2, 'f');
        const std::vector<std::pair<mp::cpp_int, std::string>> cases{{edge - 1, "7f" + ones},
                                                                     {edge, "0080" + zeros},
                                                                     {-edge, "80" + zeros},
                                                                     {-edge - 1, "ff7f" + ones}};
        for (const auto& [number, hex] : cases) {
            const cql::varint parsed = cql::varint::parse(number.str()).value();
            CHECK(to_hex(parsed.bytes()) == hex);
            CHECK(to_string(parsed) == number.str());
            CHECK((parsed < 0) == (number < 0));
            CHECK(parsed.to<std::int64_t>().has_value() == (number >= INT64_MIN && number <= INT64_MAX));
            CHECK(parsed.to<std::uint16_t>().has_value() == (number >= 0 && number <= UINT16_MAX));
            check_scalar_both_ways(type_id::varint, number.str(), number);
            check_scalar_both_ways(type_id::decimal, number.str() + "E+3", cql::decimal{parsed, -3});
        }
    }
}

TEST_CASE("an integer suits a varint as far as it fits") {
    check_scalar_both_ways(type_id::varint, "0", 0);
    check_scalar_both_ways(type_id::varint, "-128", std::int8_t{-128});
    check_scalar_both_ways(type_id::varint, "18446744073709551615", UINT64_MAX);
    check_scalar_both_ways(type_id::varint, "-9223372036854775808", INT64_MIN);
    check_scalar_both_ways(type_id::varint, "-340282366920938463463374607431768211455",
                           std::numeric_limits<mp::int128_t>::lowest());
    check_unreadable<std::int8_t>(type_id::varint, "128", "out of range");
    check_unreadable<std::uint64_t>(type_id::varint, "-1", "out of range");
    check_unreadable<std::uint64_t>(type_id::varint, "18446744073709551616", "out of range");
    check_unreadable<mp::uint128_t>(type_id::varint, "-1", "out of range");
    check_unreadable<mp::uint128_t>(type_id::varint, "340282366920938463463374607431768211456",
                                    "out of range");
    for (const char* const text : {"", "-", "+1", "1-", "1 ", "1234567890-23456789"})
        CHECK(!cql::varint::parse(text));
}

TEST_CASE("a decimal keeps its scale") {
    check_scalar_both_ways(type_id::decimal, "-0.05", cql::decimal{-5, 2});
    check_scalar_both_ways(type_id::decimal, "1E-2147483647", cql::decimal{1, INT32_MAX});
    CHECK(cql::decimal{10, 1} != cql::decimal{100, 2});
    CHECK(std::is_eq(cql::decimal{10, 1} <=> cql::decimal{100, 2}));
    CHECK(cql::decimal{-1, INT32_MIN} < cql::decimal{-1, INT32_MAX});
    for (const char* const text : {"", ".", "-.", "1.-2", ".-2", "1e", "1e+-2", "1.2.3"})
        CHECK(!cql::decimal::parse(text));

    check_scalar_both_ways(type_id::decimal, "-12.625", mp::cpp_dec_float_50{"-12.625"});
    check_scalar_both_ways(type_id::decimal, "1E+300", mp::cpp_dec_float_50{"1e300"});
    check_unreadable<mp::cpp_dec_float_50>(type_id::decimal, std::string(51, '7').c_str(), "lose digits");
    check_unbindable(type_id::decimal, std::numeric_limits<mp::cpp_dec_float_50>::quiet_NaN(), "no number");
}

TEST_CASE("dates and timestamps come back unchanged in every age") {
    for (const int year : {1, 1600, 1969, 2300, 9999}) {
        const chrono::year_month_day day = chrono::year{year} / 12 / 31;
        const std::string text = std::to_string(10'000 + year).substr(1) + "-12-31";
        check_scalar_both_ways(type_id::date, '\'' + text + '\'', day);
        check_scalar_both_ways(type_id::date, '\'' + text + '\'', chrono::sys_days{day});
        check_scalar_both_ways(type_id::timestamp, '\'' + text + "T23:59:59.999Z'",
                               chrono::sys_days{day} + 24h - 1ms);
    }
    CHECK(to_hex(value{type_id::date, cql::date{-1}}.bytes()) == "7fffffff");
    check_scalar_both_ways(type_id::date, "0", cql::date{INT32_MIN});
    check_scalar_both_ways(type_id::date, "4294967295", cql::date{INT32_MAX});
    check_scalar_both_ways(type_id::timestamp, "-9223372036854775808", cql::timestamp::min());
    check_scalar_both_ways(type_id::timestamp, "9223372036854775807", cql::timestamp::max());
    CHECK(value{type_id::timestamp, chrono::sys_time<chrono::nanoseconds>{-1ns}}.as<cql::timestamp>() ==
          cql::timestamp{-1ms});

    check_unreadable<chrono::year_month_day>(type_id::date, "0", "out of range");
    check_unreadable<chrono::sys_time<chrono::nanoseconds>>(type_id::timestamp, "'2300-01-01'",
                                                            "out of range");
    check_unreadable<chrono::sys_time<chrono::nanoseconds>>(type_id::timestamp, "'1600-01-01'",
                                                            "out of range");
    check_unbindable(type_id::date, 2023y / 2 / 29, "no such day");
    for (std::int64_t days = INT32_MIN; days <= INT32_MAX; days += 1'000'003) {
        const cql::date day{static_cast<std::int32_t>(days)};
        CHECK(cql::date::parse(to_string(day)) == day);
    }
}

TEST_CASE("a chrono duration suits a time and a duration, and loses nothing") {
    check_scalar_both_ways(type_id::time, "'01:30:00'", 90min);
    check_scalar_both_ways(type_id::duration, "-1h30m", -90min);
    check_scalar_both_ways(type_id::duration, "1y2d3ns", cql::duration{12, 2, 3ns});
    check_unreadable<chrono::seconds>(type_id::time, "'00:00:00.5'", "would be lost");
    check_unreadable<chrono::hours>(type_id::duration, "1d", "months or days");
    check_unbindable(type_id::time, 24h, "24 hours");
    check_unbindable(type_id::time, -1ns, "24 hours");
    check_unbindable(type_id::duration, chrono::hours::max(), "out of range");
    check_unbindable(type_id::duration, cql::duration{1, -1}, "same sign");

    const value lowest{type_id::duration, cql::duration{INT32_MIN, INT32_MIN, chrono::nanoseconds::min()}};
    CHECK(value::parse(type_id::duration, lowest.to_literal()) == lowest);
}

TEST_CASE("a described enum is a name or a number") {
    check_scalar_both_ways(type_id::text, "'green'", colour::green);
    check_scalar_both_ways(type_id::int_, "200", colour::green);
    check_unreadable<colour>(type_id::text, "'blue'", "described values");
    check_unreadable<colour>(type_id::int_, "257", "described values");
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): that is the mistake
    check_unbindable(type_id::int_, colour{}, "described values");
    check_unbindable(type_id::tinyint, colour::green, "out of range");
}

TEST_CASE("Boost's UUID has the same bytes") {
    const boost::uuids::uuid id{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    check_scalar_both_ways(type_id::uuid, "00010203-0405-0607-0809-0a0b0c0d0e0f", id);
    check_unbindable(type_id::timeuuid, id, "version 1");
}

TEST_CASE("a time-based UUID holds its time, between the bounds of its millisecond") {
    const auto at = chrono::sys_days{2015y / 7 / 13} + 23h + 59min + 36s + 861'019us;
    const cql::uuid id = cql::uuid::from_time(at, ~std::uint64_t{0});
    CHECK(id.version() == 1);
    CHECK(id.time() == at);
    CHECK(uuid_of("13814000-1dd2-11b2-8000-000000000000").time().time_since_epoch() == 0s);
    CHECK(cql::uuid::min_at(chrono::sys_seconds{}) == uuid_of("13814000-1dd2-11b2-8080-808080808080"));
    CHECK(cql::uuid::max_at(chrono::sys_seconds{}) == uuid_of("1381670f-1dd2-11b2-7f7f-7f7f7f7f7f7f"));
    CHECK(std::ranges::is_sorted(
        std::array{cql::uuid::max_at(at - 1ms), cql::uuid::min_at(at), id, cql::uuid::max_at(at)},
        cql::timeuuid_order{}));
    check_error(failure_of([] { return cql::uuid::random().time(); }), cql::errc::invalid_argument);
    check_error(failure_of([] { return cql::uuid::min_at(cql::timestamp::min()); }),
                cql::errc::invalid_argument);
    check_error(failure_of([] { return cql::uuid::max_at(chrono::sys_days{5237y / 1 / 1}); }),
                cql::errc::invalid_argument);
}

TEST_CASE("time-based UUIDs rise on each thread, and no two are equal") {
    constexpr std::size_t each = 20'000;
    const auto before = chrono::floor<chrono::microseconds>(chrono::system_clock::now());
    std::array<std::vector<cql::uuid>, 4> made;
    {
        std::vector<std::jthread> threads;
        threads.reserve(made.size());
        for (auto& own : made)
            threads.emplace_back([&own] { std::generate_n(std::back_inserter(own), each, cql::uuid::now); });
    }
    std::set<cql::uuid> all;
    for (const auto& own : made) {
        CHECK(std::ranges::is_sorted(own, cql::timeuuid_order{}));
        CHECK(own.front().time() >= before);
        CHECK(own.back().time() < chrono::system_clock::now() + 1s);
        all.insert(own.begin(), own.end());
    }
    CHECK(all.size() == made.size() * each);
}

TEST_CASE("a forked child makes other time-based UUIDs than its parent, even at the same time") {
    const auto identity = [] { return to_string(cql::uuid::now()).substr(19); };
    const std::string parents = identity();
    const pid_t child = fork();
    if (child == 0) _exit(identity() == parents ? 1 : 0);
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
    CHECK(identity() == parents);
}
