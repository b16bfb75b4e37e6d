#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <cql/detail/footprint.hpp>
#include <cql/detail/owned.hpp>

#include "support/failures.hpp"
#include "support/values.hpp"
#include "support/vectors.hpp"

using cql::type;
using cql::type_id;
using cql::value;
using std::optional;
using std::string;
using test::check_error;
using test::failure_of;
using test::to_hex;

namespace {

struct address {
    string street;
    optional<int> zip;
    bool operator==(const address&) const = default;
};
BOOST_DESCRIBE_STRUCT(address, (), (street, zip))

struct address_view {
    std::string_view street;
    optional<int> zip;
};
BOOST_DESCRIBE_STRUCT(address_view, (), (street, zip))

/// A user type's name lists its fields, each of which is an int but for `street`.
type type_of(std::string_view text) {
    return type::parse(text, [](std::string_view, std::string_view name) {
        std::vector<string> names{""};
        for (const char c : name) c == '_' ? void(names.emplace_back()) : names.back().push_back(c);
        std::vector<type> types;
        types.reserve(names.size());
        for (const string& field : names)
            types.emplace_back(field == "street" ? type_id::text : type_id::int_);
        return type::udt("shop", string{name}, names, types);
    });
}

value parse_nested(std::string_view of, std::string_view literal) {
    return value::parse(type_of(of), literal);
}

template <class T>
void check_both_ways(std::string_view of, std::string_view literal, const T& typed) {
    INFO(of << ' ' << literal);
    const value parsed = parse_nested(of, literal);
    CHECK(to_hex(value{parsed.type(), typed}.bytes()) == to_hex(parsed.bytes()));
    CHECK((parsed.as<T>() == typed));
}

template <class T>
cql::error reading(std::string_view of, std::string_view literal) {
    return failure_of([&] { return parse_nested(of, literal).as<T>(); });
}

cql::error binding(std::string_view of, const auto& typed) {
    return failure_of([&] { return value{type_of(of), typed}; });
}

/// With its length, in hexadecimal.
template <class T>
string cell_of(type_id of, const T& typed) {
    cql::byte_writer out;
    cql::detail::encode_cell(typed, of, out);
    return to_hex(out.view());
}

}  // namespace

TEMPLATE_TEST_CASE("any sequence suits a list, a set and a vector", "", std::vector<int>, std::deque<int>,
                   std::list<int>, std::forward_list<int>, (std::array<int, 3>), std::vector<std::uint16_t>,
                   std::vector<optional<int>>) {
    check_both_ways("list<int>", "[3, 1, 3]", TestType{3, 1, 3});
    check_both_ways("set<bigint>", "{1, 2, 3}", TestType{1, 2, 3});
    check_both_ways("vector<int, 3>", "[3, 1, 3]", TestType{3, 1, 3});
    check_both_ways("vector<smallint, 3>", "[3, 1, 3]", TestType{3, 1, 3});
}

TEMPLATE_TEST_CASE("any set suits a set, and is sent in the server's order", "", std::set<int>,
                   std::multiset<int>, std::unordered_set<int>, std::unordered_multiset<int>,
                   (std::set<int, std::greater<>>)) {
    check_both_ways("set<int>", "{-1, 2, 30}", TestType{30, -1, 2});
    check_both_ways("list<set<int>>", "[{1, 2}, {}]", std::vector{TestType{2, 1}, TestType{}});
    check_error(reading<TestType>("list<int>", "[1]"), cql::errc::type_mismatch);
    check_error(reading<TestType>("vector<int, 1>", "[1]"), cql::errc::type_mismatch);
}

TEMPLATE_TEST_CASE("any map suits a map", "", (std::map<string, int>), (std::multimap<string, int>),
                   (std::unordered_map<string, int>), (std::vector<std::pair<string, int>>)) {
    check_both_ways("map<text, int>", "{'b': 1, 'a': 2}", TestType{{"a", 2}, {"b", 1}});
}

TEMPLATE_TEST_CASE("a container that is read into again holds only the new elements", "", std::vector<int>,
                   std::forward_list<int>, std::set<int>, std::unordered_set<int>) {
    TestType target;
    for (const char* const literal : {"{1, 2, 3}", "{7}", "{4, 5, 6, 8}", "{}", "{9}"}) {
        const value next = parse_nested("set<int>", literal);
        cql::codec<TestType>::assign(target, next.bytes(), next.type());
        CHECK(value{next.type(), target} == next);
    }
}

TEST_CASE("containers lose nothing in silence") {
    check_both_ways("list<boolean>", "[true, false]", std::vector{true, false});
    CHECK(value{type_of("set<int>"), std::vector{2, 1, 2}}.to_literal() == "{1, 2}");
    check_error(binding("map<int, int>", std::multimap<int, int>{{1, 2}, {1, 3}}), cql::errc::bad_value,
                {"same key"});
    check_error(binding("list<int>", std::vector<cql::maybe_unset<int>>(1)), cql::errc::bad_value, {"unset"});
    check_error(reading<std::set<double>>("set<double>", "{-0.0, 0.0}"), cql::errc::bad_value,
                {"two of its keys"});
    check_error(reading<std::array<int, 2>>("list<int>", "[1]"), cql::errc::bad_value, {"another number"});
    check_error(reading<std::map<int, int>>("list<tuple<int, int>>", "[]"), cql::errc::type_mismatch);
}

TEST_CASE("tuples nest, and their fields may be null or left out") {
    using entry = std::tuple<optional<int>, string, std::vector<std::pair<int, bool>>>;
    check_both_ways(
        "map<text, list<tuple<int, text, list<tuple<int, boolean>>>>>",
        "{'k': [(null, 'a', [(1, true)]), (2, '', [])]}",
        std::map<string, std::vector<entry>>{{"k", {{std::nullopt, "a", {{1, true}}}, {2, "", {}}}}});
    CHECK(parse_nested("tuple<int, int>", "(1)").as<std::pair<int, optional<int>>>().second == std::nullopt);
    check_error(reading<std::pair<int, int>>("tuple<int, int>", "(1)"), cql::errc::null_value);
    check_error(reading<std::tuple<int>>("tuple<int, int>", "(1, 2)"), cql::errc::type_mismatch,
                {"a tuple of (std::int32_t)"});
    check_error(binding("tuple<int>", std::tuple{cql::unset}), cql::errc::bad_value, {"unset"});
}

TEST_CASE("a user type's fields are matched by name") {
    const address home{"High St", 7};
    check_both_ways("street_zip", "{street: 'High St', zip: 7}", home);
    check_both_ways("\"ZIP_street\"", "{street: 'High St', \"ZIP\": 7}", home);
    check_both_ways("vector<street_zip, 1>", "[{street: 'a'}]", std::vector{address{"a"}});
    CHECK(parse_nested("floor_zip_door_street", "{floor: 1, zip: 7, door: 2, street: 'High St'}")
              .as<address>() == home);

    check_error(binding("street_floor_zip", home), cql::errc::bad_value,
                {"no member for the field \"floor\""});
    check_error(binding("street_code", home), cql::errc::type_mismatch,
                {"zip: std::optional<std::int32_t>", "shop.street_code is {street: text, code: int}"});
    check_error(reading<address>("\"street_Zip_ZIP\"", "{}"), cql::errc::type_mismatch);
}

TEST_CASE("a user type may have more fields than a value or a struct") {
    const type later = type_of("map<int, street_zip>");
    const value old = value::from_bytes(
        later, parse_nested("map<int, street>", "{1: {street: 'a'}, 2: {street: 'b'}}").bytes());
    CHECK(old.as<std::map<int, address>>() == std::map<int, address>{{1, {"a"}}, {2, {"b"}}});
    CHECK(value{later, parse_nested("map<int, street>", "{1: {street: 'a'}}")}.to_literal() ==
          "{1: {street: 'a', zip: null}}");

    using pair = std::pair<address, int>;
    CHECK(parse_nested("tuple<street_zip_floor, int>", "({street: 'a', zip: 1, floor: 2}, 3)").as<pair>() ==
          pair{{"a", 1}, 3});
    CHECK(value{type_of("street_zip_floor"), address{"a", 1}}.to_literal() ==
          "{street: 'a', zip: 1, floor: null}");
}

TEST_CASE("a vector's elements have a size in front unless the server packs them") {
    CHECK(to_hex(value{type_of("vector<float, 2>"), std::array{1.0F, -2.0F}}.bytes()) == "3f800000c0000000");
    CHECK(to_hex(value{type_of("vector<smallint, 2>"), std::array{1, -2}}.bytes()) == "02000102fffe");
    CHECK(to_hex(value{type_of("vector<text, 1>"), std::array{string(128, 'a')}}.bytes())
              .starts_with("808061"));

    check_error(binding("vector<float, 3>", std::vector{1.0F}), cql::errc::bad_value,
                {"1 element(s), and the vector has 3"});
    check_error(binding("vector<float, 3>", std::array{1.0F}), cql::errc::type_mismatch,
                {"an array of 1 float"});
    check_error(binding("vector<int, 1>", std::array{cql::empty}), cql::errc::bad_value, {"cannot be empty"});
    check_error(reading<std::vector<float>>("vector<float, 3>", "null"), cql::errc::null_value);
}

TEMPLATE_TEST_CASE("a packed vector of any length equals one that is converted element by element", "", float,
                   double, std::int64_t) {
    const type_id element = std::integral<TestType> ? type_id::bigint
                            : sizeof(TestType) == 4 ? type_id::float_
                                                    : type_id::double_;
    for (const std::size_t dimension : {1, 15, 16, 17, 32, 33, 1536}) {
        std::vector<TestType> numbers(dimension);
        std::iota(numbers.begin(), numbers.end(), TestType{-9});
        const value packed{type::vector(element, dimension), std::span<const TestType>{numbers}};
        CHECK(packed == value{packed.type(), std::list<TestType>{numbers.begin(), numbers.end()}});
        CHECK(packed.as<std::vector<TestType>>() == numbers);
    }
}

TEST_CASE("no length or count is believed beyond the bytes that are there") {
    const auto decoding = []<class T>(const char* of, const char* hex, const T&) {
        return failure_of([&] { return cql::codec<T>::decode(test::from_hex(hex), type_of(of)); }).code();
    };
    CHECK(decoding("list<int>", "7fffffff", std::vector<int>{}) == cql::errc::malformed_message);
    CHECK(decoding("list<int>", "000000010000000400", std::vector<int>{}) == cql::errc::malformed_message);
    CHECK(decoding("list<int>", "0000000000", std::vector<int>{}) == cql::errc::bad_value);
    CHECK(decoding("vector<float, 2>", "3f800000", std::vector<float>{}) == cql::errc::bad_value);
    CHECK(decoding("vector<text, 2000000000>", "00", std::vector<string>{}) == cql::errc::bad_value);
    CHECK(decoding("vector<text, 1>", "ffffffffffffffffff", std::vector<string>{}) ==
          cql::errc::malformed_message);
    CHECK(decoding("tuple<int>", "ffffffffffffffff", std::tuple<optional<int>>{}) == cql::errc::bad_value);
    CHECK(decoding("zip_street", "ffffffff00000009", address{}) == cql::errc::malformed_message);
}

TEST_CASE("empty, null and unset have the lengths 0, -1 and -2") {
    using any_int = cql::maybe_unset<optional<cql::maybe_empty<int>>>;
    CHECK(cell_of(type_id::text, std::string_view{}) == "00000000");
    CHECK(cell_of(type_id::blob, cql::bytes_view{}) == "00000000");
    CHECK(cell_of(type_id::int_, any_int{cql::empty}) == "00000000");
    CHECK(cell_of(type_id::int_, any_int{std::nullopt}) == "ffffffff");
    CHECK(cell_of(type_id::int_, any_int{cql::unset}) == "fffffffe");
    CHECK(cell_of(type_id::int_, any_int{1}) == "0000000400000001");
    check_error(binding("date", cql::empty), cql::errc::type_mismatch);
    check_error(binding("smallint", cql::maybe_empty<int>{}), cql::errc::bad_value, {"no empty value"});
}

TEST_CASE("a copy of borrowed values outlives them, however they nest") {
    string text(100, 'a');
    std::vector<address_view> views{{text, 1}};
    const auto borrowed = std::tuple{
        std::span{views},
        std::map<std::string_view, cql::maybe_unset<std::string_view>>{{text, std::string_view{text}}},
        std::tie(text)};
    const type of = type_of("tuple<list<street_zip>, map<text, text>, tuple<text>>");
    const value expected{of, borrowed};

    const auto copy = cql::detail::to_owned(borrowed);
    static_assert(!cql::detail::borrowing<std::remove_const_t<decltype(copy)>>);
    text.assign(100, '!');
    views.clear();
    CHECK(value{of, copy} == expected);
    CHECK(cql::detail::footprint(copy) >= 400);
    CHECK(cql::detail::footprint(expected) == expected.bytes().size());
}

TEMPLATE_TEST_CASE("a long list of numbers is converted as a short one is", "", int, std::int64_t, float,
                   double) {
    const char* const of = std::floating_point<TestType>
                               ? (sizeof(TestType) == 4 ? "list<float>" : "list<double>")
                               : GENERATE("list<int>", "set<bigint>");
    for (const int size : {15, 16, 32, 101}) {
        std::vector<TestType> numbers(size);
        std::iota(numbers.begin(), numbers.end(), TestType{-7});
        const value one_by_one{type_of(of), std::list<TestType>{numbers.begin(), numbers.end()}};
        CHECK(to_hex(value{type_of(of), numbers}.bytes()) == to_hex(one_by_one.bytes()));
        CHECK(one_by_one.as<std::vector<TestType>>() == numbers);

        // The same number of bytes, in which one cell is too short.
        cql::blob damaged = cql::detail::to_blob(one_by_one.bytes());
        damaged[7] = std::byte{1};
        check_error(
            failure_of([&] { return cql::codec<std::vector<TestType>>::decode(damaged, type_of(of)); }),
            cql::errc::bad_value);
    }
}
