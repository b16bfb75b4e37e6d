#include <deque>

#include <cql/builder.hpp>
#include <cql/mapper.hpp>

#include "simulation/world.hpp"

namespace data_layer_test {
namespace {

using namespace std::chrono_literals;
using cql::col;
using cql::field;
using cql::testing::request_kind;
using numbers = std::vector<int>;

struct basket {
    int k = 0;
    std::optional<std::string> v;
    numbers l;
    std::set<int> s;
    std::map<int, int> m;
    numbers frozen;
};
BOOST_DESCRIBE_STRUCT(basket, (), (k, v, l, s, m, frozen))

auto basket_table() {
    return cql::model<basket, cql::partition_key<&basket::k>>{{"ks", "baskets"}}.type<&basket::frozen>(
        "frozen<list<int>>");
}

struct pair_row {
    int k = 0;
    std::optional<std::string> v;
};
BOOST_DESCRIBE_STRUCT(pair_row, (), (k, v))
using pair_model = cql::model<pair_row, cql::partition_key<&pair_row::k>>;

struct point {
    int k = 0;
    std::array<int, 2> at{};
};
BOOST_DESCRIBE_STRUCT(point, (), (k, at))

/// Whether the driver sends `write` again after its connection closes with the write applied.
bool is_sent_again(test::world& world, const cql::session& db, const cql::statement& write) {
    world.cluster.advance(1min);
    world.on_execute(cql::testing::close_connection{.apply = true});
    const auto outcome = db.execute(write).try_get();
    if (!outcome) CHECK(outcome.error().code() == cql::errc::connection_lost);
    return outcome.has_value();
}

TEST_CASE("the builder writes markers for values, and quotes for names") {
    CHECK(cql::select_from({"ks", "T"})
              .columns({"a", col("b\"").as("c")})
              .where(col("k") == "x")
              .limit(1)
              .text() == R"(SELECT "a", "b""" AS "c" FROM "ks"."T" WHERE "k" = ? LIMIT ?)");
    CHECK(cql::update("t").only_if(col("v") != 1).where(col("k") == 1).add("l", numbers{}).ttl(1s).text() ==
          R"(UPDATE "t" USING TTL ? SET "l" = "l" + ? WHERE "k" = ? IF "v" != ?)");
    CHECK(to_string(cql::column_type{"MAP<text, list<tuple<int, Place>>>"}) ==
          R"(map<text, frozen<list<frozen<tuple<int, frozen<"place">>>>>>)");
    CHECK(cql::alter_table("t", {.other = {{"a = 1 AND b", "' AND c = '"}}}) ==
          R"(ALTER TABLE "t" WITH "a = 1 AND b" = ''' AND c = ''')");
}

TEST_CASE("the builder refuses what it cannot write") {
    const auto refused = [](auto action, const char* reason) {
        test::check_error(test::failure_of(action), cql::errc::invalid_argument, {reason});
    };
    refused([] { return col(""); }, "cannot be empty");
    refused([] { return cql::insert_into("t").text(); }, "call value()");
    refused([] { return cql::update("t").where(col("k") == 1).text(); }, "call set()");
    refused([] { return cql::delete_from("t").text(); }, "call where()");
    refused(
        [] { return cql::delete_from("t").where(col("k") == 1).if_exists().only_if(col("v") == 1).text(); },
        "not both");
    refused([] { return cql::column_type{"int, admin boolean"}; }, "");
    refused([] { return cql::create_table({.name = "t"}); }, "partition key");
    refused([] { return cql::create_keyspace({.name = "ks"}); }, "replication");
    refused([] { return cql::alter_table("t", {}); }, "at least one option");
}

TEST_CASE("a built statement keeps copies of its values") {
    test::world world;
    const cql::session db = world.connect();
    std::string text(40, 'a');
    const auto write = cql::insert_into({"ks", "t"}).value("k", 1).value("v", std::string_view{text});
    text.assign(40, 'b');
    db.execute(write).get();
    CHECK(db.execute(test::select_text, 1).get().one<std::string>() == std::string(40, 'a'));
}

TEST_CASE("the builder has only harmless writes sent again") {
    test::world world{1};
    // The builder's verdict overrules a default.
    const cql::session db = world.connect().with(cql::options{}.idempotent(GENERATE(false, true)));
    cql::mapper{db, basket_table()}.sync().get();
    db.execute("INSERT INTO ks.baskets (k, l) VALUES (1, [1, 2, 3, 4, 5, 6, 7, 8])").get();
    const auto change = [] { return cql::update({"ks", "baskets"}).where(col("k") == 1); };
    const auto erase = [] { return cql::delete_from({"ks", "baskets"}).where(col("k") == 1); };
    const auto expect = [&](bool harmless, const cql::built_query& write) {
        INFO(write.text());
        CHECK(write.is_idempotent() == harmless);
        CHECK(is_sent_again(world, db, write) == harmless);
        CHECK(is_sent_again(world, db, write.prepare(db).get().bind()) == harmless);
    };
    expect(true, change().set("v", "a").ttl(1h));
    expect(true, change().add("s", std::set{1}).subtract("m", std::set{2}));
    expect(true, erase().column("v"));
    CHECK(cql::select_from("t").columns({cql::call("max", {col("v")})}).is_idempotent());
    expect(false, change().set(col("l")[0], 1));
    expect(false, erase().column(col("l")[0]));
    expect(false, change().add("l", std::deque{1}));
    expect(false, change().prepend("l", numbers{1}));
    expect(false, change().subtract("l", numbers{1}));
    expect(false, change().set("l", std::optional{numbers{1}}));
    expect(false, change().set("l", cql::value::parse(cql::type::parse("list<int>"), "[1]")));
    expect(false, cql::insert_into({"ks", "baskets"}).value("k", 1).value("l", numbers{1}));
    expect(false, change().set("v", "a").if_exists());
    CHECK_FALSE(change().add("n", 1).is_idempotent());
    CHECK_FALSE(change().set("v", cql::call("now")).is_idempotent());

    // Only the server can say what a marker, or a sequence, is for.
    const auto again_once_prepared = [&](const cql::update_query& write, const auto&... values) {
        CHECK_FALSE(write.is_idempotent());
        return is_sent_again(world, db, write.prepare(db).get().bind(values...));
    };
    CHECK(again_once_prepared(change().set("v", cql::marker), "a"));
    CHECK(again_once_prepared(change().add("s", numbers{1})));
    CHECK_FALSE(again_once_prepared(change().add("l", cql::marker), numbers{1}));
}

TEST_CASE("the mapper has only harmless writes sent again, before they are prepared and after") {
    test::world world{1};
    const cql::session db = world.connect();
    const cql::mapper baskets{db, basket_table()};
    baskets.sync().get();
    const cql::mapper pairs{db, pair_model{{"ks", "t"}}};
    const auto again = [&](const cql::statement& write) { return is_sent_again(world, db, write); };
    for (int round = 1; round <= 2; ++round) {
        CHECK(again(pairs.insert_statement({1, "a"})));
        CHECK(again(pairs.remove_statement(1)));
        CHECK_FALSE(again(pairs.insert_statement({1, "a"}, cql::if_not_exists)));
        CHECK(again(baskets.update_statement(1, field<&basket::s> += {1}, field<&basket::m>[1] = 2)));
        CHECK_FALSE(again(baskets.update_statement(1, field<&basket::l> += {7})));
        CHECK_FALSE(again(baskets.update_statement(1, field<&basket::l>[0] = 7)));
        CHECK(baskets.get(1).get()->l == numbers(round, 7));
        CHECK(again(baskets.update_statement(1, field<&basket::frozen> = {1})));
        CHECK_FALSE(again(baskets.insert_statement({.k = 2, .l = {1}})));
    }
}

TEST_CASE("the mapper prepares once, and sends the levels of each call") {
    test::world world{1};
    const cql::mapper pairs{world.connect(), pair_model{{"ks", "t"}}};
    std::vector<cql::future<cql::result>> writes;
    writes.reserve(50);
    for (int i = 0; i < 50; ++i) writes.push_back(pairs.insert({1, std::to_string(i)}));
    writes.front().get();
    pairs.insert({1, "last"}).get();
    CHECK(world.take(request_kind::prepare).size() == 1);
    CHECK(pairs.get(1, cql::consistency::serial).get()->v == "last");
    CHECK(world.take().back().consistency == cql::consistency::serial);

    pairs.remove(1, cql::consistency::local_serial, cql::if_exists, cql::consistency::all).get();
    const auto sent = world.take().back();
    CHECK(sent.consistency == cql::consistency::all);
    CHECK(sent.serial_consistency == cql::consistency::local_serial);
}

TEST_CASE("one model serves several sessions and keyspaces") {
    test::world first{1};
    test::world second{1};
    const pair_model model{"t"};
    const cql::session db = first.connect();
    db.execute(cql::create_keyspace({"other", {{"class", "SimpleStrategy"}, {"replication_factor", "1"}}}))
        .get();
    const std::array mappers{cql::mapper{db.with(cql::options{}.keyspace("ks")), model},
                             cql::mapper{db.with(cql::options{}.keyspace("other")), model},
                             cql::mapper{second.connect(second.config().keyspace("ks")), model}};
    for (int i = 0; const auto& each : mappers) {
        CHECK(each.sync().get().statements.size() == (i == 1 ? 1 : 0));
        each.insert({100, std::to_string(i++)}).get();
    }
    // First as text, and then prepared.
    for (int round = 0; round < 3; ++round) {
        for (int i = 0; const auto& each : mappers) CHECK(each.get(100).get()->v == std::to_string(i++));
    }
    const cql::session in_ks = first.connect(first.config().keyspace("ks"));
    const cql::mapper in_other{in_ks.with(cql::options{}.keyspace("other")), model};
    in_ks.execute(in_other.insert_statement(pair_row{101, "other"})).get();
    CHECK(mappers[1].get(101).get());
    CHECK_FALSE(mappers[0].get(101).get());
    test::check_error(test::failure_of(cql::mapper{db, model}.sync()), cql::errc::invalid_argument,
                      {"keyspace"});
}

TEST_CASE("a mapper goes by the table where its model was never synced") {
    test::world world;
    const cql::session db = world.connect();
    db.execute(
          "CREATE TABLE ks.baskets (k int PRIMARY KEY, v text, l frozen<list<int>>, s set<int>, m map<int, "
          "int>, "
          "frozen frozen<list<int>>)")
        .get();
    const cql::mapper baskets{db, basket_table()};
    baskets.insert({.k = 1, .l = {1}}).get();
    baskets.insert({.k = 1}).get();
    CHECK(baskets.get(1).get()->l.empty());

    db.execute("CREATE TABLE ks.points (k int PRIMARY KEY, at list<int>)").get();
    const cql::mapper points{db, cql::model<point, cql::partition_key<&point::k>>{{"ks", "points"}}};
    for (int round = 0; round < 2; ++round)
        CHECK_FALSE(is_sent_again(world, db, points.insert_statement({1, {2, 3}})));
}

TEST_CASE("a list that the model takes for frozen, or for a set, is not written twice") {
    test::world world{1};
    const cql::session db = world.connect();
    db.execute(
          "CREATE TABLE ks.baskets (k int PRIMARY KEY, v text, l list<int>, s set<int>, m map<int, int>, "
          "frozen list<int>)")
        .get();
    const cql::mapper baskets{db, basket_table().type<&basket::l>("set<int>")};
    for (int round = 1; round <= 2; ++round) {
        CHECK_FALSE(is_sent_again(world, db, baskets.update_statement(1, field<&basket::frozen> += {7})));
        CHECK_FALSE(is_sent_again(world, db, baskets.update_statement(1, field<&basket::l> += {7})));
        world.cluster.advance(1min);
        CHECK(baskets.get(1).get()->frozen == numbers(round, 7));
        CHECK(baskets.get(1).get()->l == numbers(round, 7));
    }
}

TEST_CASE("a sync takes a user type that is named with its keyspace") {
    test::world world;
    const cql::session db = world.connect();
    db.execute("CREATE TYPE ks.note (line text)").get();
    const cql::mapper notes{db, pair_model{{"ks", "notes"}}.type<&pair_row::v>("frozen<ks.note>")};
    CHECK(notes.sync().get().statements.size() == 1);
    CHECK(notes.sync().get().statements.empty());
}

TEST_CASE("an empty keyspace is not taken for the session's") {
    test::check_error(test::failure_of([] { return cql::drop_table({std::string{}, "orders"}); }),
                      cql::errc::invalid_argument, {"keyspace"});
}

TEST_CASE("a mapper outlasts its table") {
    test::world world;
    const cql::session db = world.connect();
    const cql::mapper pairs{db, pair_model{{"ks", "late"}}};
    test::check_error(test::failure_of(pairs.insert({1, "a"})), cql::errc::invalid_query);
    for (const std::string key_type : {"int", "bigint", "int"}) {
        db.execute("CREATE TABLE ks.late (k " + key_type + " PRIMARY KEY, v text)").get();
        for (int k = 0; k < 3; ++k) {
            pairs.insert({k, key_type}).get();
            CHECK(pairs.get(k).get()->v == key_type);
        }
        db.execute("DROP TABLE ks.late").get();
    }
}

TEST_CASE("a mapper's calls outlive it, and can be cancelled") {
    test::world world;
    const cql::session db = world.connect();
    auto reading = cql::mapper{db, pair_model{{"ks", "t"}}}.get(7);
    auto syncing = cql::mapper{db, basket_table()}.sync();
    CHECK(reading.get()->v == "7");
    CHECK(syncing.get().statements.size() == 1);

    const cql::mapper pairs{db, pair_model{{"ks", "t"}}};
    world.on_execute(cql::testing::drop_reply{});
    reading = pairs.get(7);
    world.cluster.advance(1s);
    reading.cancel();
    test::check_error(reading.try_get().error(), cql::errc::cancelled);

    syncing = cql::mapper{db, basket_table().in_table({"ks", "never"})}.sync();
    syncing.cancel();
    test::check_error(test::failure_of(std::move(syncing)), cql::errc::cancelled);
    CHECK_FALSE(db.metadata().table("ks", "never"));
}

TEST_CASE("a lookup serves as a future") {
    test::world world;
    const cql::mapper pairs{world.connect(), pair_model{{"ks", "t"}}};
    std::vector<cql::future<std::optional<pair_row>>> both;
    both.emplace_back(pairs.get(7));
    both.emplace_back(pairs.get(-1));
    const auto found = cql::when_all(both).get();
    CHECK(found[0]->value().v == "7");
    CHECK_FALSE(*found[1]);

    std::vector<std::string> seen;
    const auto note = [&](cql::expected<std::optional<pair_row>> row) {
        seen.emplace_back(row                                              ? *row->value().v
                          : row.error().code() == cql::errc::invalid_query ? "refused"
                                                                           : "?");
    };
    pairs.get(8).then(note);
    world.cluster.advance(1s);
    world.on_execute(test::server_says(cql::errc::invalid_query));
    pairs.get(8).then(note);
    world.cluster.advance(1s);
    CHECK(seen == std::vector<std::string>{"8", "refused"});
}

TEST_CASE("a sync gets on with a rival, a lost answer and a refusal") {
    test::world world;
    const cql::session db = world.connect(world.config().schema_keyspaces({}));
    const cql::mapper baskets{db, basket_table().in_table({"ks", "t"})};
    const auto on_alter = [&](cql::testing::fault_action action) {
        world.cluster.add_fault({{.text_contains = "ALTER", .times = 1}, std::move(action)});
    };
    SECTION("a rival") {
        auto rival = baskets.sync();
        const std::size_t own = baskets.sync().get().statements.size();
        CHECK(own + rival.get().statements.size() == 1);
    }
    SECTION("a lost answer") {
        on_alter(cql::testing::close_connection{.apply = true});
        baskets.sync().get();
    }
    SECTION("a refusal") {
        on_alter(test::server_says(cql::errc::unauthorized));
        test::check_error(test::failure_of(baskets.sync()), cql::errc::unauthorized);
        CHECK(baskets.sync().get().statements.size() == 1);
    }
    CHECK(baskets.get(3).get()->v == "3");
}

struct corner {
    static constexpr std::string_view cql_name = "corner";
    int x = 0;
    int y = 0;
};
struct nameless {
    int x = 0;
};
enum class hue { red };
struct assorted {
    std::set<int> k;
    std::uint8_t tiny = 0;
    std::uint64_t huge = 0;
    hue colour{};
    cql::blob bytes;
    std::chrono::sys_days day;
    std::optional<cql::time_of_day> time;
    std::array<float, 3> embedding{};
    std::map<std::string, std::vector<corner>> shapes;
    nameless other;
};
BOOST_DESCRIBE_STRUCT(corner, (), (x, y))
BOOST_DESCRIBE_STRUCT(nameless, (), (x))
BOOST_DESCRIBE_ENUM(hue, red)
BOOST_DESCRIBE_STRUCT(assorted, (), (k, tiny, huge, colour, bytes, day, time, embedding, shapes, other))

TEST_CASE("a model finds its columns' types, and says what is wrong with it") {
    const cql::model<assorted, cql::partition_key<&assorted::k>> untyped{{"ks", "a"}};
    const auto model = untyped.type<&assorted::other>("frozen<spare>");
    CHECK(
        cql::create_table(model.definition()) ==
        R"(CREATE TABLE "ks"."a" ("k" frozen<set<int>>, "tiny" smallint, "huge" varint, "colour" text, )"
        R"("bytes" blob, "day" date, "time" time, "embedding" vector<float, 3>, )"
        R"("shapes" map<text, frozen<list<frozen<"corner">>>>, "other" frozen<"spare">, PRIMARY KEY (("k"))))");

    test::world world{1};
    const cql::session db = world.connect();
    test::check_error(test::failure_of(cql::mapper{db, untyped}.sync()), cql::errc::invalid_argument,
                      {"the member other", "cql_name"});
    test::check_error(test::failure_of([&] { return model.type<&assorted::tiny>("text"); }),
                      cql::errc::type_mismatch, {"tiny", "text"});
    test::check_error(
        test::failure_of([&] { return cql::mapper{db, model.column_name<&assorted::day>("k")}; }),
        cql::errc::invalid_argument, {"two columns named \"k\""});

    const cql::mapper retyped{db, model.type<&assorted::shapes>("map<ascii, frozen<list<frozen<corner>>>>")};
    CHECK(retyped.plan_sync().get().statements.front().starts_with("CREATE TYPE"));

    db.execute("CREATE TYPE ks.corner (w int, x text)").get();
    test::check_error(
        test::failure_of(cql::mapper{db, model}.sync()), cql::errc::schema_conflict,
        {R"("x" of "corner" is text, and cannot become int)", R"("w" of "corner" has no member)"});
}

}  // namespace
}  // namespace data_layer_test
