#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>

#include "integration/server.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::db;
using test::failure_of;

namespace {

const std::string& all_types_table() {
    static const std::string name = test::create_table(
        "k int PRIMARY KEY, a_text text, a_ascii ascii, a_blob blob, a_boolean boolean, a_tinyint tinyint, "
        "a_smallint smallint, a_int int, a_bigint bigint, a_float float, a_double double, a_timestamp "
        "timestamp, "
        "a_uuid uuid, a_timeuuid timeuuid, a_inet inet, a_list list<int>, a_set set<text>, a_map map<text, "
        "bigint>, "
        "a_nested map<int, frozen<list<text>>>");
    return name;
}

template <class T>
cql::future<cql::result> write(const std::string& column, const T& value, int key = 1) {
    return db().execute("INSERT INTO " + all_types_table() + " (k, " + column + ") VALUES (?, ?)", key,
                        value);
}

cql::result read(const std::string& column, int key = 1) {
    return db().execute("SELECT " + column + " FROM " + all_types_table() + " WHERE k = ?", key).get();
}

/// The server's own reading of `literal` is the judge of both directions.
template <class T>
void check_value(const std::string& column, const std::string& literal, const T& value) {
    INFO(column << " = " << literal.substr(0, 60));
    write(column, value).get();
    db().execute("INSERT INTO " + all_types_table() + " (k, " + column + ") VALUES (2, " + literal + ")")
        .get();
    const auto bound = read(column).one<cql::row>();
    const auto written = read(column, 2).one<cql::row>();
    CHECK(std::ranges::equal(bound.bytes(0), written.bytes(0)));
    CHECK((written.get<T>(0) == value));
}

struct celsius {
    double degrees = 0;
};

struct base_row {
    int k = 0;
};
BOOST_DESCRIBE_STRUCT(base_row, (), (k))

struct view_row : base_row {
    std::optional<cql::bytes_view> a_blob;
    std::string_view A_Text;  // NOLINT(readability-identifier-naming): the column's name differs in case
};
BOOST_DESCRIBE_STRUCT(view_row, (base_row), (a_blob, A_Text))

}  // namespace

template <>
struct cql::codec<celsius> {
    static std::string name() { return "celsius"; }
    static bool accepts(const type& as) { return codec<double>::accepts(as); }
    static void encode(celsius value, const type& as, byte_writer& out) {
        if (value.degrees < -273.15) throw error{errc::bad_value, "it is below absolute zero"};
        codec<double>::encode(value.degrees, as, out);
    }
    static celsius decode(bytes_view bytes, const type& as) { return {codec<double>::decode(bytes, as)}; }
};

TEST_CASE("a bound value equals the same value written as a literal") {
    using std::string;
    check_value("a_text", "'it''s żółć'", string{"it's żółć"});
    check_value("a_text", "''", string{});
    check_value("a_ascii", "'plain'", string{"plain"});
    check_value("a_blob", "0x00ff", cql::blob{std::byte{0}, std::byte{0xFF}});
    check_value("a_blob", "0x", cql::blob{});
    check_value("a_boolean", "true", true);
    check_value("a_boolean", "false", false);
    check_value("a_tinyint", "-128", std::int8_t{-128});
    check_value("a_smallint", "32767", std::int16_t{32767});
    check_value("a_int", "-2147483648", std::numeric_limits<std::int32_t>::min());
    check_value("a_int", "200", std::uint8_t{200});
    check_value("a_bigint", "9223372036854775807", std::numeric_limits<std::int64_t>::max());
    check_value("a_bigint", "-7", -7);
    check_value("a_float", "-1.5", -1.5F);
    check_value("a_double", "1e-300", 1e-300);
    check_value("a_double", "Infinity", std::numeric_limits<double>::infinity());
    check_value("a_timestamp", "'2024-02-29T12:00:00.250Z'", cql::timestamp{1'709'208'000'250ms});
    check_value("a_timestamp", "-1", std::chrono::system_clock::time_point{-1ms});
    check_value("a_timestamp", "86400000", std::chrono::sys_seconds{24h});
    check_value("a_uuid", "0F8FAD5B-d9cb-469f-a165-70867728950e",
                *cql::uuid::parse("0f8fad5b-d9cb-469f-a165-70867728950E"));
    check_value("a_timeuuid", "50554d6e-29bb-11e5-b345-feff819cdc9f",
                *cql::uuid::parse("50554d6e-29bb-11e5-b345-feff819cdc9f"));
    check_value("a_inet", "'192.0.2.1'", *cql::inet::parse("192.0.2.1"));
    check_value("a_inet", "'2001:db8::1'", *cql::inet::parse("2001:db8::1"));
    check_value("a_list", "[3, 1, 3]", std::vector{3, 1, 3});
    check_value("a_list", "[1, 2]", std::deque<std::int64_t>{1, 2});
    check_value("a_list", "[]", std::vector<int>{});
    check_value("a_set", "{'b', 'a'}", std::set<string>{"a", "b"});
    check_value("a_map", "{'x': 1, 'y': -2}", std::unordered_map<string, std::int64_t>{{"y", -2}, {"x", 1}});
    check_value("a_nested", "{1: ['a', ''], 2: []}",
                std::map<int, std::vector<string>>{{1, {"a", ""}}, {2, {}}});
}

TEST_CASE("a value larger than a segment passes intact, among small ones") {
    std::string large(GENERATE(131'000, 131'071, 3'000'000), ' ');
    for (std::size_t i = 0; i < large.size(); ++i)
        large[i] = static_cast<char>('a' + (i * 31 + i / 977) % 26);
    auto before = write("a_int", 1, 10);
    auto big = write("a_text", large, 11);
    auto after = write("a_int", 2, 12);
    before.get(), big.get(), after.get();
    CHECK((read("a_text", 11).one<std::string>() == large));
    CHECK(read("a_int", 12).one<int>() == 2);
}

TEST_CASE("null, unset and empty stay apart") {
    write("a_text", "kept", 3).get();
    CHECK(write("a_text", cql::unset, 3).try_get().has_value() == test::speaks(cql::protocol_version::v4));
    CHECK(read("a_text", 3).one<std::string>() == "kept");
    write("a_text", std::string_view{}, 3).get();
    CHECK(read("a_text", 3).one<std::optional<std::string>>() == "");
    write("a_text", std::nullopt, 3).get();
    CHECK(read("a_text", 3).one<std::optional<std::string>>() == std::nullopt);
    check_error(failure_of([] { return read("a_text", 3).one<std::string>(); }), cql::errc::null_value,
                {"\"a_text\" (text)", all_types_table().c_str(), "use std::optional<std::string>"});

    CHECK(read("a_list", 3).one<std::vector<int>>().empty());
    CHECK(read("a_list", 3).one<std::optional<std::vector<int>>>() == std::nullopt);
}

TEST_CASE("text that is not prepared yet keeps its own copy of borrowed values") {
    std::string text = "a value that is too long for the string itself";
    std::vector<std::string_view> views{text};
    const std::string original = text;
    auto written =
        db().execute("INSERT INTO " + all_types_table() + " (a_set, a_ascii, a_text, k) VALUES (?, ?, ?, ?)",
                     std::span{views}, text.c_str(), std::optional<std::string_view>{text}, 4);
    text.assign(200, '!');
    views.clear();
    written.get();
    CHECK(read("a_set, a_ascii, a_text", 4)
              .one<std::tuple<std::set<std::string>, std::string, std::string>>() ==
          std::tuple{std::set{original}, original, original});
}

TEST_CASE("a struct is filled by name, whatever the order and number of columns") {
    write("a_text", "by name", 5).get();
    for (const char* const columns : {"k, a_blob, a_text", "a_text, a_int, k, a_blob", "*"}) {
        const cql::result answer = read(columns, 5);
        const auto row = answer.one<view_row>();
        CHECK(row.k == 5);
        CHECK(row.A_Text == "by name");
        CHECK(!row.a_blob);
    }
    const cql::result lacking = read("k, a_text", 5);
    check_error(failure_of([&] { return lacking.one<view_row>(); }), cql::errc::no_such_column,
                {"\"a_blob\"", R"("k", "a_text")"});
}

TEST_CASE("a codec of the user's own binds, reads and refuses") {
    write("a_double", celsius{21.5}).get();
    CHECK(read("a_double").one<celsius>().degrees == 21.5);
    check_error(failure_of(write("a_double", celsius{-300})), cql::errc::bad_value,
                {"celsius", "\"a_double\"", "absolute zero"});
}

TEST_CASE("a value that does not suit its column is an error that names both") {
    check_error(failure_of(write("a_int", "7")), cql::errc::type_mismatch,
                {"value 2 (a C string)", "\"a_int\" (int)"});
    check_error(failure_of(write("a_int", std::int64_t{1} << 31)), cql::errc::bad_value,
                {"std::int64_t", "out of range"});
    check_error(failure_of(write("a_bigint", ~std::uint64_t{0})), cql::errc::bad_value, {"out of range"});
    check_error(failure_of(write("a_timeuuid", cql::uuid::random())), cql::errc::bad_value, {"version 1"});
    check_error(failure_of(write("a_list", std::vector<std::optional<int>>{1, std::nullopt})),
                cql::errc::bad_value, {"null"});
    check_error(failure_of(write("a_list", std::vector<std::string>{})), cql::errc::type_mismatch,
                {"list<int>"});

    write("a_bigint", 300, 6).get();
    write("a_list", std::vector{2, 2}, 6).get();
    write("a_timestamp", cql::timestamp::max(), 6).get();
    const auto reading = []<class T>(const char* column, const T&) {
        return failure_of([=] { return read(column, 6).one<T>(); });
    };
    check_error(reading("a_bigint", std::string{}), cql::errc::type_mismatch,
                {"\"a_bigint\" (bigint)", "std::string"});
    check_error(reading("a_bigint", std::int8_t{}), cql::errc::bad_value, {"std::int8_t", "out of range"});
    check_error(reading("a_list", std::set<int>{}), cql::errc::type_mismatch, {"list<int>"});
    check_error(reading("a_timestamp", std::chrono::system_clock::time_point{}), cql::errc::bad_value,
                {"out of range"});
    check_error(reading("a_timestamp", std::chrono::sys_seconds{}), cql::errc::bad_value,
                {"milliseconds would be lost"});
    check_error(reading("k, a_bigint", 0), cql::errc::type_mismatch, {"2 column(s)", "1 value(s)"});
}
