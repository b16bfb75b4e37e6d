#include <algorithm>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "integration/server.hpp"
#include "support/values.hpp"

using cql::type_id;
using test::check_error;
using test::db;
using test::failure_of;
using test::to_hex;

namespace {

/// As CREATE TABLE needs it, with everything frozen that can be.
std::string declared(const cql::type& of) {
    std::string plain = to_string(of);
    if (of.parameters().empty()) return plain;
    if (of.id() == type_id::udt) return "frozen<" + plain + '>';
    std::string text = plain.substr(0, plain.find('<'));
    for (char separator = '<'; const cql::type& inner : of.parameters())
        text += std::exchange(separator, ',') + declared(inner);
    return of.id() == type_id::vector ? text + ',' + std::to_string(of.dimension()) + '>'
                                      : "frozen<" + text + ">>";
}

void create_user_types(const cql::type& within) {
    static std::set<std::string> created;
    test::each_type_in(within, [](const cql::type& each) {
        if (each.id() != type_id::udt || !created.emplace(each.name()).second) return;
        std::string fields;
        for (std::size_t i = 0; i < each.parameters().size(); ++i) {
            std::ostringstream name;
            name << std::quoted(each.field_names()[i], '"', '"');
            fields += (i == 0 ? "" : ", ") + name.str() + ' ' + declared(each.parameters()[i]);
        }
        db().execute("CREATE TYPE " + to_string(each) + " (" + fields + ')').get();
    });
}

struct spelled_value {
    cql::value value;
    std::string literal;
};

/// The server's own reading of each literal is the judge of the bound value, and of the column's type.
void check_on_server(std::vector<spelled_value> cases, bool with_vectors) {
    std::erase_if(cases, [&](const spelled_value& each) {
        return each.value.type().id() == type_id::counter ||
               test::involves(each.value.type(), type_id::vector) != with_vectors;
    });
    REQUIRE(cases.size() > 20);
    std::map<std::string, std::string> column_of;
    std::string columns = "k int PRIMARY KEY";
    for (const auto& [value, literal] : cases) {
        create_user_types(value.type());
        const auto [entry, is_new] =
            column_of.emplace(declared(value.type()), 'c' + std::to_string(column_of.size()));
        if (is_new) columns += ", " + entry->second + ' ' + entry->first;
    }
    const std::string table = test::create_table(columns);

    for (const auto& [value, literal] : cases) {
        INFO(value.type() << ' ' << literal);
        const std::string& column = column_of.at(declared(value.type()));
        const std::string insert =
            std::string{"INSERT INTO "}.append(table).append(" (k, ").append(column).append(") VALUES ");
        db().execute(insert + "(1, ?)", value).get();
        db().execute(std::string{insert}.append("(2, ").append(literal).append(")")).get();
        db().execute(insert + "(3, " + value.to_literal() + ')').get();
        const cql::result found =
            db().execute(std::string{"SELECT "}.append(column).append(" FROM ").append(table)).get();
        CHECK(found.size() == 3);
        for (const cql::value& stored : found.rows<cql::value>()) {
            CHECK(stored.type() == value.type());
            CHECK(to_hex(stored.bytes()) == to_hex(value.bytes()));
        }
    }
}

std::vector<spelled_value> vector_cases() {
    std::vector<spelled_value> cases;
    for (const test::value_vector& each : test::value_vectors(test::keyspace())) {
        const cql::value bound = each.decode_only ? cql::value::parse(each.type, each.literal)
                                                  : cql::value::from_bytes(each.type, each.bytes_of_literal);
        // Cassandra 5.0 cannot parse a decimal that is too large for a double.
        cases.push_back({bound, each.literal == "1E+2147483647" ? bound.to_literal() : each.literal});
    }
    return cases;
}

std::vector<spelled_value> random_cases() {
    std::vector<spelled_value> cases;
    for (std::uint64_t seed = 0; seed < 80; ++seed) {
        test::value_maker make{seed, test::keyspace()};
        const cql::value made = make.value(make.type(3));
        cases.push_back({made, made.to_literal()});
    }
    return cases;
}

struct contact {
    std::string name;
    std::optional<int> age;
    bool operator==(const contact&) const = default;
};
BOOST_DESCRIBE_STRUCT(contact, (), (name, age))

struct early_contact {
    std::string_view name;
};
BOOST_DESCRIBE_STRUCT(early_contact, (), (name))

}  // namespace

TEST_CASE("every value vector and random nested values, when bound, equal their literals") {
    check_on_server(vector_cases(), false);
    check_on_server(random_cases(), false);
}

TEST_CASE("so do those that involve the type vector") {
    if (!test::needs_vectors()) return;
    check_on_server(vector_cases(), true);
    check_on_server(random_cases(), true);
}

TEST_CASE("the server reads the other spellings of literals as the driver does") {
    const std::multimap<type_id, std::vector<const char*>> spellings{
        {type_id::timestamp,
         {"'2011-02-03 04:05+0100'", "'2011-02-03T04:05:06.7Z'", "'2011-02-03'", "'2011-2-3 4:05:06 -08:00'",
          "'-1'", "''"}},
        {type_id::date, {"'-0001-03-01'", "'+10000-01-01'", "'7'"}},
        {type_id::time, {"'8:12:54.5'", "17", "'17'"}},
        {type_id::duration, {"14MO2w25H1µs", "-P1Y2M3DT4H5M6S", "P2W", "P0001-02-03T04:05:06"}},
        {type_id::float_, {"1", "1e39", "-1e-50", "-NaN"}},
        {type_id::decimal, {"12.e2", "-0.00000010", "7"}},
        {type_id::int_, {"blobAsInt(0x)", "-0"}}};
    std::vector<spelled_value> cases;
    for (const auto& [of, literals] : spellings) {
        for (const char* const literal : literals) cases.push_back({cql::value::parse(of, literal), literal});
    }
    check_on_server(cases, false);
}

TEST_CASE("a counter takes and gives an integer") {
    const std::string table = test::create_table("k int PRIMARY KEY, n counter");
    db().execute("UPDATE " + table + " SET n = n + ? WHERE k = 1", -4'513'025'053'909'978).get();
    db().execute("UPDATE " + table + " SET n = n + -4513025053909978 WHERE k = 2").get();
    CHECK(db().query<std::int64_t>("SELECT n FROM " + table).collect().get() ==
          std::vector<std::int64_t>(2, -4'513'025'053'909'978));
}

TEST_CASE("empty cells are told from null ones and from zero") {
    const std::string table =
        test::create_table("k int PRIMARY KEY, i int, b bigint, u uuid, v varint, t text, x blob");
    const cql::prepared insert =
        db().prepare("INSERT INTO " + table + " (k, i, b, u, v, t, x) VALUES (?, ?, ?, ?, ?, ?, ?)").get();
    db().execute(insert.bind(1, cql::empty, cql::empty, cql::empty, cql::empty, std::string_view{},
                             cql::bytes_view{}))
        .get();
    const auto no_text = [&](const auto& absent) {
        db().execute(insert.bind(2, cql::empty, 0, nullptr, cql::maybe_unset<int>{0}, absent, nullptr)).get();
    };
    test::speaks(cql::protocol_version::v4) ? no_text(std::nullopt) : no_text(nullptr);
    const auto select = [&](int key) {
        return db().execute("SELECT i, b, u, v, t, x FROM " + table + " WHERE k = ?", key).get();
    };

    using number = std::optional<cql::maybe_empty<int>>;
    using cells = std::tuple<number, number, std::optional<cql::maybe_empty<cql::uuid>>, number,
                             std::optional<std::string>, std::optional<cql::blob>>;
    CHECK((select(1).one<cells>() == cells{cql::empty, cql::empty, cql::empty, cql::empty, "", cql::blob{}}));
    CHECK((select(2).one<cells>() == cells{cql::empty, 0, std::nullopt, 0, std::nullopt, std::nullopt}));

    const auto row = select(1).one<cql::row>();
    for (const cql::error& failure :
         {failure_of([&] { return row.get<std::optional<int>>("i"); }),
          failure_of([&] { return row.get<int>("b"); }), failure_of([&] { return row.get<cql::uuid>("u"); }),
          failure_of([&] { return row.get<int>("v"); }),
          failure_of([&] { return row.get<cql::varint>("v"); })})
        check_error(failure, cql::errc::bad_value, {"use cql::maybe_empty"});
}

TEST_CASE("a user type gains a field while statements and structs from before are in use") {
    db().execute("CREATE TYPE contact (name text)").get();
    const std::string table =
        test::create_table("k int PRIMARY KEY, one frozen<contact>, many map<int, frozen<contact>>, z int");
    const std::string insert_text = "INSERT INTO " + table + " (k, one, many, z) VALUES (?, ?, ?, 9)";
    const cql::prepared insert = db().prepare(insert_text).get();
    const cql::prepared select = db().prepare("SELECT one, many, z FROM " + table + " WHERE k = ?").get();
    const early_contact ada{"Ada"};
    const std::map<int, early_contact> early{{1, ada}, {2, {"Bo"}}};
    using early_row = std::tuple<early_contact, std::map<int, early_contact>, int>;
    db().execute(insert.bind(1, ada, early)).get();
    db().execute(select.bind(1)).get();

    db().execute("ALTER TYPE contact ADD age int").get();
    db().execute(insert.bind(2, ada, early)).get();
    db().execute(insert_text, 3, ada, early).get();
    db().execute(insert_text, 4, contact{"Cy", 3}, std::map<int, contact>{{1, {"Di", 4}}, {2, {"Ed", 5}}})
        .get();

    using row = std::tuple<contact, std::map<int, contact>, int>;
    for (const int key : {1, 2, 3})
        CHECK((db().execute(select.bind(key)).get().one<row>() ==
               row{{"Ada"}, {{1, {"Ada"}}, {2, {"Bo"}}}, 9}));
    const cql::result newest = db().execute(select.bind(4)).get();
    CHECK(std::get<0>(newest.one<row>()) == contact{"Cy", 3});
    const auto [one, many, z] = newest.one<early_row>();
    CHECK(one.name == "Cy");
    CHECK(many.at(2).name == "Ed");
    CHECK(z == 9);

    const cql::result alone = db().execute("SELECT one FROM " + table + " WHERE k = 4").get();
    CHECK(std::get<0>(alone.one<std::tuple<contact>>()).age == 3);
    check_error(failure_of([&] { return alone.one<contact>(); }), cql::errc::no_such_column,
                {"use std::tuple<T>"});
}

TEST_CASE("a column of a custom type is bytes, and stands in no other's way") {
    if (!test::needs_cassandra()) return;
    const std::string table =
        test::create_table("k int PRIMARY KEY, c 'org.apache.cassandra.db.marshal.LexicalUUIDType', i int");
    const cql::blob bytes(16, std::byte{7});
    db().execute("INSERT INTO " + table + " (k, c, i) VALUES (1, ?, 2)", bytes).get();
    const cql::result found = db().execute("SELECT c, i FROM " + table).get();
    CHECK(found.columns()[0].type.id() == type_id::custom);
    CHECK((found.one<std::pair<cql::blob, int>>() == std::pair{bytes, 2}));
}

TEST_CASE("a vector of the wrong dimension is refused before it is sent") {
    if (!test::needs_vectors()) return;
    const std::string table = test::create_table("k int PRIMARY KEY, v vector<float, 3>");
    const std::string insert = "INSERT INTO " + table + " (k, v) VALUES (1, ?)";
    const std::array<float, 3> numbers{1, 2, 3};
    db().execute(insert, std::span{numbers}).get();
    const cql::error failure = failure_of(db().execute(insert, std::span{numbers}.first(2)));
    check_error(failure, cql::errc::bad_value, {"\"v\" (vector<float, 3>)", "2 element(s)"});
    CHECK(failure.attempts().empty());
    CHECK(db().execute("SELECT v FROM " + table).get().one<std::array<float, 3>>() == numbers);
}

TEMPLATE_TEST_CASE("UUIDs sort as a clustering column does", "", cql::timeuuid_order, cql::uuid_order) {
    constexpr bool only_times = std::same_as<TestType, cql::timeuuid_order>;
    std::vector<cql::uuid> ids;
    // The low part of the time wraps round, and the rest differs across the sign of a byte.
    for (const std::string time : {"ffffffff-0000-1000", "00000000-0001-1000", "00000000-0000-1001"}) {
        for (const char* const rest : {"-8000-00000000007f", "-8000-000000000080", "-807f-000000000000",
                                       "-8080-000000000000", "-7f00-000000000000"})
            ids.push_back(cql::uuid::parse(time + rest).value());
    }
    for (int i = 0; i < 5; ++i) ids.push_back(only_times ? cql::uuid::now() : cql::uuid::random());
    const std::string table = test::create_table(std::string{"p int, c "} +
                                                 (only_times ? "timeuuid" : "uuid") + ", PRIMARY KEY (p, c)");
    for (const cql::uuid& id : ids) db().execute("INSERT INTO " + table + " (p, c) VALUES (0, ?)", id).get();
    std::ranges::sort(ids, TestType{});
    CHECK(db().query<cql::uuid>("SELECT c FROM " + table + " WHERE p = 0").collect().get() == ids);
}

TEST_CASE("the bounds of a millisecond are the server's") {
    const cql::timestamp at{std::chrono::milliseconds{1'709'208'000'250}};
    const cql::result bounds = db().execute(
                                       "SELECT minTimeuuid((timestamp) 1709208000250), "
                                       "maxTimeuuid((timestamp) 1709208000250) FROM system.local")
                                   .get();
    CHECK((bounds.one<std::pair<cql::uuid, cql::uuid>>() ==
           std::pair{cql::uuid::min_at(at), cql::uuid::max_at(at)}));
}
