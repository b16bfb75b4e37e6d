#include <sstream>

#include <cql/fmt.hpp>

#include "support/failures.hpp"
#include "support/values.hpp"
#include "support/vectors.hpp"
#include "types/value_rules.hpp"

using cql::type;
using cql::type_id;
using cql::value;
using test::check_error;
using test::failure_of;
using test::to_hex;

namespace {

value parse(std::string_view of, std::string_view literal) {
    return value::parse(
        type::parse(
            of,
            [](auto, auto) { return type::udt("k", "point", {"x", "Y"}, {type_id::int_, type_id::int_}); }),
        literal);
}

template <class T>
value through(const value& any) {
    return {any.type(), any.as<T>()};
}

/// Reads `any` into the C++ type that suits it, and binds that again.
value through_its_codec(const value& any) {
    switch (any.type().id()) {
        case type_id::ascii:
        case type_id::text: return through<std::string>(any);
        case type_id::blob: return through<cql::blob>(any);
        case type_id::boolean: return through<bool>(any);
        case type_id::float_: return through<float>(any);
        case type_id::double_: return through<double>(any);
        case type_id::varint: return through<cql::varint>(any);
        case type_id::decimal: return through<cql::decimal>(any);
        case type_id::uuid:
        case type_id::timeuuid: return through<cql::uuid>(any);
        case type_id::inet: return through<cql::inet>(any);
        case type_id::date: return through<cql::date>(any);
        case type_id::time: return through<cql::time_of_day>(any);
        case type_id::timestamp: return through<cql::timestamp>(any);
        case type_id::duration: return through<cql::duration>(any);
        case type_id::list:
        case type_id::set:
        case type_id::vector: {
            auto elements = any.as<std::vector<value>>();
            for (value& each : elements) each = through_its_codec(each);
            return {any.type(), elements};
        }
        case type_id::map: return through<std::vector<std::pair<value, value>>>(any);
        case type_id::tuple:
        case type_id::udt: return through<value>(any);
        default: return through<std::int64_t>(any);
    }
}

}  // namespace

TEST_CASE("every value vector passes, both ways") {
    const std::vector<test::value_vector> vectors = test::value_vectors("shop");
    REQUIRE(vectors.size() == 400);
    for (const test::value_vector& each : vectors) {
        INFO(each.type << ' ' << each.literal);
        const value parsed = value::parse(each.type, each.literal);
        const value decoded = value::from_bytes(each.type, each.bytes);
        CHECK(to_hex(decoded.bytes()) == to_hex(each.bytes));
        CHECK(through_its_codec(decoded) == decoded);
        if (each.decode_only) {
            CHECK(decoded.to_literal() == parsed.to_literal());
        } else {
            CHECK(to_hex(parsed.bytes()) == to_hex(each.bytes_of_literal));
            CHECK(value::parse(each.type, decoded.to_literal()) == decoded);
        }
        if (each.literal != "1E+2147483647") CHECK_THAT(parsed.to_literal(), !contains("blobAs"));
    }
}

TEST_CASE("random values of random nested types come back from their literals and their codecs") {
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        test::value_maker make{seed, "shop"};
        const value made = make.value(make.type(4));
        INFO("seed " << seed << ": " << made.type());
        CHECK(value::parse(made.type(), made.to_literal()) == made);
        CHECK(through_its_codec(made) == made);

        const value other = make.value(made.type());
        const std::weak_ordering order = cql::detail::compare(made.type(), made.bytes(), other.bytes());
        const auto reversed = cql::detail::compare(made.type(), other.bytes(), made.bytes());
        CHECK(std::is_lt(order) == std::is_gt(reversed));
        CHECK(std::is_eq(order) == std::is_eq(reversed));
    }
}

TEST_CASE("a literal is read in each of its spellings, and written in one") {
    const auto [of, literal, written] = GENERATE(table<const char*, const char*, const char*>({
        {"text", "$$it's$$", "'it''s'"},
        {"boolean", "TRUE", "true"},
        {"int", " NULL ", "null"},
        {"int", "blob_as_int(0x00000007)", "7"},
        {"int", "blobAsInt(0x)", "blobAsInt(0x)"},
        {"varint", "-000", "0"},
        {"varint", "blobAsVarint(0x0001)", "blobAsVarint(0x0001)"},
        {"float", "1", "1.0"},
        {"float", "1e39", "Infinity"},
        {"float", "-0.1e-50", "-0.0"},
        {"double", "-nan", "NaN"},
        {"decimal", "1e309", "blobAsDecimal(0xfffffecb01)"},
        {"decimal", "12.e2", "1.2E+3"},
        {"decimal", "-0.00000010", "-1.0E-7"},
        {"decimal", "-0.0000010", "-0.0000010"},
        {"timestamp", "'2011-02-03 04:05+0100'", "'2011-02-03T03:05:00.000Z'"},
        {"timestamp", "'2011-02-03'", "'2011-02-03T00:00:00.000Z'"},
        {"timestamp", "'-1'", "'1969-12-31T23:59:59.999Z'"},
        {"timestamp", "253402300800000", "253402300800000"},
        {"date", "0", "'-5877641-06-23'"},
        {"date", "'4294967295'", "'+5881580-07-11'"},
        {"time", "'8:12:54.5'", "'08:12:54.500000000'"},
        {"time", "1", "'00:00:00.000000001'"},
        {"duration", "14MO2w25H1µs", "1y2mo14d25h1us"},
        {"duration", "-P1Y2M3DT4H5M6S", "-1y2mo3d4h5m6s"},
        {"duration", "P2W", "14d"},
        {"duration", "P0001-02-03T04:05:06", "1y2mo3d4h5m6s"},
        {"inet", "'::ffff:10.0.0.1'", "'10.0.0.1'"},
        {"set<decimal>", "{10, 9.5, -1E+2, 1E+1, -3, 0.0}", "{-1E+2, -3, 0.0, 9.5, 1E+1}"},
        {"map<int, text>", "{2: 'a', 1: 'b', 2: 'c'}", "{1: 'b', 2: 'c'}"},
        {"tuple<int, int>", "(1)", "(1, null)"},
        {"point", "{\"Y\": 2}", "{x: null, \"Y\": 2}"},
    }));
    CHECK(parse(of, literal).to_literal() == written);
}

TEST_CASE("a literal that the server would refuse is refused, with its position") {
    const auto [of, literal, message] = GENERATE(table<const char*, std::string, const char*>({
        {"int", "2147483648", "out of range"},
        {"int", "1.0", "a fraction is no literal of type int"},
        {"int", "1 2", "offset 2, expected the end"},
        {"int", "blobAsInt(0x01)", "has 1 bytes"},
        {"text", "'open", "offset 0"},
        {"text", "-'a'", "offset 0"},
        {"text", "'\xFF'", "not UTF-8"},
        {"ascii", "'é'", "not ASCII"},
        {"blob", "0x123", "malformed"},
        {"varint", std::string(cql::varint::max_digits + 1, '1'), "out of range"},
        {"decimal", "NaN", "malformed"},
        {"decimal", "1e-2147483648", "out of range"},
        {"date", "'2023-02-29'", "malformed"},
        {"date", "-1", "out of range"},
        {"date", "''", "has 0 bytes"},
        {"time", "'24:00:00'", "malformed"},
        {"time", "86400000000000", "24 hours"},
        {"duration", "1d1y", "malformed"},
        {"duration", "2147483648d", "out of range"},
        {"timeuuid", "0f8fad5b-d9cb-469f-a165-70867728950e", "version 1"},
        {"list<int>", "[1, null]", "cannot hold null"},
        {"list<int>", "[1, 'a']", "offset 4"},
        {"set<int>", "[1]", "expected '{'"},
        {"tuple<int>", "(1, 2)", "no more fields"},
        {"vector<int, 2>", "[1]", "1 element(s), and the vector has 2"},
        {"point", "{y: 1}", "expected one of the fields x, \"Y\""},
    }));
    check_error(failure_of([&name = of, &text = literal] { return parse(name, text); }),
                cql::errc::invalid_argument, {message});
}

TEST_CASE("bytes that are cut short or run on are no value") {
    for (const test::value_vector& each : test::value_vectors("shop")) {
        if (!cql::detail::has_items(each.type)) continue;
        INFO(each.type << ' ' << each.literal);
        cql::blob longer = each.bytes;
        longer.push_back(std::byte{0});
        for (const cql::bytes_view bytes :
             {cql::bytes_view{longer}, cql::bytes_view{each.bytes}.first(each.bytes.size() - 1)})
            check_error(failure_of([&] { return value::from_bytes(each.type, bytes); }),
                        cql::errc::bad_value);
    }
}

TEST_CASE("a value converts with the checks of a column") {
    const value seven{type_id::bigint, 7};
    CHECK(seven.as<std::int8_t>() == 7);
    CHECK(value{type_id::text, "seven"}.to_literal() == "'seven'");
    CHECK(value::null(type_id::int_).as<std::optional<int>>() == std::nullopt);
    check_error(failure_of([&] { return seven.as<std::string>(); }), cql::errc::type_mismatch,
                {"a value of type bigint to std::string"});
    check_error(failure_of([] { return value::null(type_id::int_).as<int>(); }), cql::errc::null_value);
    check_error(failure_of([&] { return value{type_id::double_, seven}; }), cql::errc::type_mismatch,
                {"it is of type bigint"});
    check_error(failure_of([] { return value{type_id::int_, cql::unset}; }), cql::errc::bad_value);
}

TEST_CASE("public types format alike with fmt and with streams") {
    const auto check = [](const auto& subject, const std::string& expected) {
        CHECK((std::ostringstream{} << subject).str() == expected);
        CHECK(fmt::format("{}", subject) == expected);
    };
    check(cql::varint{-5}, "-5");
    check(cql::decimal{150, 2}, "1.50");
    check(cql::date{-1}, "1969-12-31");
    check(cql::time_of_day{std::chrono::hours{1}}, "01:00:00.000000000");
    check(cql::duration{.days = 2}, "2d");
    check(cql::uuid{}, "00000000-0000-0000-0000-000000000000");
    check(cql::inet{}, "0.0.0.0");
    check(cql::endpoint{.port = 1}, "0.0.0.0:1");
    check(cql::consistency::local_one, "LOCAL_ONE");
    check(*cql::token::parse(cql::partitioner::murmur3, "-3"), "-3");
    check(cql::error{cql::errc::closed, "gone"}, "gone");
    check(cql::trace{}, to_string(cql::trace{}));
    check(type::set(type_id::text), "set<text>");
    check(parse("list<int>", "[1,2]"), "[1, 2]");
    CHECK(fmt::format("{:>4}", cql::varint{7}) == "   7");
}

TEST_CASE("a selected list may hold a null, which prints but cannot be bound") {
    const type list = type::list(type_id::int_);
    const cql::bytes_view bytes = cql::detail::as_bytes({"\0\0\0\1\xff\xff\xff\xff", 8});
    CHECK(cql::codec<value>::decode(bytes, list).to_literal() == "[null]");
    check_error(failure_of([&] { return value::from_bytes(list, bytes); }), cql::errc::bad_value, {"null"});
}
