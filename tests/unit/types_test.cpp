#include "protocol/type_notation.hpp"
#include "support/failures.hpp"
#include "support/values.hpp"
#include "types/class_name.hpp"

using cql::type;
using cql::type_id;
using cql::detail::type_of_class;
using test::check_error;
using test::failure_of;

namespace {

/// Each `@` stands for the server's package.
std::string java(std::string_view text) {
    std::string name;
    for (const char c : text) c == '@' ? name += "org.apache.cassandra.db.marshal." : name += c;
    return name;
}

type through_the_wire(const type& described, cql::protocol_version version) {
    cql::byte_writer out;
    cql::protocol::write_type(out, described, version);
    cql::detail::byte_reader in{out.view()};
    type read = cql::protocol::read_type(in);
    CHECK(in.remaining() == 0);
    return read;
}

std::string nested(std::string_view opening, std::string_view core, std::string_view closing, int levels) {
    std::string text;
    for (int i = 0; i < levels; ++i) text += opening;
    text += core;
    for (int i = 0; i < levels; ++i) text += closing;
    return text;
}

}  // namespace

TEST_CASE("a type is read in every spelling of CQL") {
    const type deep = type::map(type_id::text, type::list(type::tuple({type_id::int_, type_id::uuid})));
    CHECK(type::parse("frozen<map<text, frozen<list<frozen<tuple<int, uuid>>>>>>") == deep);
    CHECK(type::parse(" MAP < VarChar,/* why */LIST<Tuple<INT ,uuid> > > ") == deep);
    CHECK(to_string(deep) == "map<text, list<tuple<int, uuid>>>");
    CHECK(type::parse("vector<float,3>") == type::vector(type_id::float_, 3));
    CHECK(type::parse("vector<float, 3>") != type::parse("vector<float, 4>"));
    CHECK(type::parse("'com.example.It''s'") == type::custom("com.example.It's"));
    CHECK(type::parse(java("'@Int32Type'")) == type_id::int_);

    const auto find = [](std::string_view keyspace, std::string_view name) {
        return type::udt(std::string{keyspace}, std::string{name}, {"x"}, {type_id::int_});
    };
    CHECK(to_string(type::parse(R"(set<frozen<Shop."My ""Type">>)", find)) == R"(set<shop."My ""Type">)");
    CHECK(type::parse("\"int\"", find).id() == type_id::udt);
    CHECK(type::parse("frozen", find).name() == "frozen");
}

TEST_CASE("a mistake in a type is reported with its position") {
    const auto [text, message] = GENERATE(table<std::string, const char*>({
        {"", "offset 0, expected the name of a type"},
        {"map<text>", "offset 8, expected ','"},
        {"list<int", "offset 8, expected '>'"},
        {"list<int>>", "offset 9, expected the end"},
        {"tuple<>", "offset 6"},
        {"int<int>", "offset 0, only list"},
        {"set<address>", "offset 4, there is no type \"address\""},
        {"vector<int, 0>", "offset 12, expected a dimension"},
        {"vector<int, 2147483648>", "expected a dimension"},
        {nested("list<", "int", ">", 100'000), "nested more than 64 deep"},
    }));
    check_error(failure_of([&source = text] { return type::parse(source); }), cql::errc::invalid_argument,
                {message});
}

TEST_CASE("no type can be made without its parameters") {
    check_error(failure_of([] { return type{type_id::list}; }), cql::errc::invalid_argument);
    check_error(failure_of([] { return type::vector(type_id::int_, 0); }), cql::errc::invalid_argument);
    check_error(failure_of([] { return type::udt("k", "u", {"a", "b"}, {type_id::int_}); }),
                cql::errc::invalid_argument);
}

TEST_CASE("a type is read from every form of Java class name") {
    const auto [name, spelled] = GENERATE(table<const char*, const char*>({
        {"@SimpleDateType", "date"},
        {"@TimeType", "time"},
        {"@ShortType", "smallint"},
        {"ByteType", "tinyint"},
        {"@DurationType", "duration"},
        {"@ReversedType(@DateType)", "timestamp"},
        {"@VectorType(@FloatType , 3)", "vector<float, 3>"},
        {"@VectorType(@VectorType(@UTF8Type,2),  1 )", "vector<vector<text, 2>, 1>"},
        {"@ReversedType(@FrozenType(@MapType(@UTF8Type,@ListType(@TupleType(@Int32Type,@SetType(@LongType))))"
         "))",
         "map<text, list<tuple<int, set<bigint>>>>"},
        {"@ListType(com.example.Shape(a=>b,c))", "list<'com.example.Shape(a=>b,c)'>"},
    }));
    CHECK(to_string(type_of_class(java(name))) == spelled);
    CHECK(type_of_class(
              java("@FrozenType(@UserType(shop,506f696e74,78:@Int32Type,c3a9:@ListType(@UUIDType)))")) ==
          type::udt("shop", "Point", {"x", "é"}, {type_id::int_, type::list(type_id::uuid)}));
}

TEST_CASE("a class that is unknown or malformed is a custom type, which is readable as bytes") {
    const std::string name =
        java(GENERATE("com.example.Int32Type", "@CompositeType(@Int32Type,@UTF8Type)", "@ListType",
                      "@ListType(", "@ListType()", "@ListType(@Int32Type)x", "@MapType(@Int32Type)",
                      "@Int32Type(@Int32Type)", "@UserType(ks,zz)", "@UserType(ks,61,62)",
                      "@VectorType(@FloatType , 0)", "@VectorType(com.example.Shape , 2)", ""));
    const type read = type_of_class(name);
    CHECK(read == type::custom(name));
    CHECK(cql::value::parse(read, "0xcafe").as<cql::blob>() == cql::blob{std::byte{0xCA}, std::byte{0xFE}});
}

TEST_CASE("nesting has one limit in text, in class names and on the wire") {
    const type deepest = type::parse(nested("frozen<list<", "int", ">>", type::max_depth - 1));
    CHECK(through_the_wire(deepest, cql::protocol_version::v5) == deepest);
    CHECK(type_of_class(cql::detail::class_name_of(deepest)) == deepest);

    check_error(failure_of([&] { return type::parse(to_string(type::list(deepest))); }),
                cql::errc::invalid_argument);
    check_error(failure_of([&] { return through_the_wire(type::list(deepest), cql::protocol_version::v5); }),
                cql::errc::malformed_message);
    CHECK(test::involves(type_of_class(nested("ListType(", "Int32Type", ")", 5000)), type_id::custom));
}

TEST_CASE("a type that is newer than the protocol version goes under its class name") {
    const auto is_custom = [](const type& described, int version) {
        cql::byte_writer out;
        cql::protocol::write_type(out, described, static_cast<cql::protocol_version>(version));
        return cql::detail::byte_reader{out.view()}.read<std::uint16_t>() == 0;
    };
    for (const type_id id : {type_id::date, type_id::time, type_id::smallint, type_id::tinyint}) {
        CHECK(is_custom(id, 3));
        CHECK(!is_custom(id, 4));
    }
    CHECK(is_custom(type_id::duration, 4));
    CHECK(!is_custom(type_id::duration, 5));
    CHECK(is_custom(type::vector(type_id::float_, 2), 5));
}

TEST_CASE("random types come back from their text, their class name and the wire") {
    for (std::uint64_t seed = 0; seed < 500; ++seed) {
        const type made = test::value_maker{seed, "Shop"}.type(4);
        INFO("seed " << seed << ": " << made);
        const auto find = [&](std::string_view keyspace, std::string_view name) {
            std::optional<type> found;
            test::each_type_in(made, [&](const type& each) {
                if (each.keyspace() == keyspace && each.name() == name) found = each;
            });
            return found;
        };
        CHECK(type::parse(to_string(made), find) == made);
        CHECK(type_of_class(cql::detail::class_name_of(made)) == made);
        for (const int version : {3, 4, 5})
            CHECK(through_the_wire(made, static_cast<cql::protocol_version>(version)) == made);
    }
}
