#include <algorithm>
#include <future>
#include <set>

#include <cql/builder.hpp>
#include <cql/mapper.hpp>

#include "integration/server.hpp"

namespace mapper_test {
namespace {

using namespace std::chrono_literals;
using cql::field;
using numbers = std::vector<int>;
using labels = std::set<std::string>;
using stock = std::map<std::string, int>;

struct spot {
    static constexpr std::string_view cql_name = "Spot";
    std::string city;
    numbers floors;
    bool operator==(const spot&) const = default;
};
BOOST_DESCRIBE_STRUCT(spot, (), (city, floors))

struct entry {
    std::optional<std::string> note;
    int order = 0;
    int owner = 0;
    std::string day;
    int step = 0;
    std::optional<std::string> title;
    numbers history;
    labels tags;
    stock counts;
    numbers fixed;
    std::optional<spot> where;
    bool operator==(const entry&) const = default;
};
BOOST_DESCRIBE_STRUCT(entry, (), (note, order, owner, day, step, title, history, tags, counts, fixed, where))

using entry_model = cql::model<entry, cql::partition_key<&entry::owner, &entry::day>,
                               cql::clustering_key<&entry::order, &entry::step>>;

entry_model entry_table() {
    return entry_model{"Entries"}
        .descending<&entry::order>()
        .static_column<&entry::title>()
        .column_name<&entry::note>("The \"note\"")
        .type<&entry::fixed>("frozen<list<int>>")
        .options({.compaction = {{"class", "LeveledCompactionStrategy"}}, .caching = {{"keys", "NONE"}}});
}

template <class Model>
cql::mapper<Model> synced(const Model& model) {
    const cql::mapper made{test::db(), model};
    made.sync().get();
    return made;
}

/// Tests share it, each with its own owner.
const cql::mapper<entry_model>& entries() {
    static const auto shared = synced(entry_table());
    return shared;
}

entry full_entry(int owner, int order = 0, int step = 0) {
    return {"note",           order, owner, "mon", step, "title", {1, 2}, {"a", "b"}, {{"a", 1}}, {9},
            spot{"Oslo", {3}}};
}

entry stored(int owner) { return entries().get(owner, "mon", 0, 0).get().value(); }

numbers positions(cql::stream<entry> found) {
    numbers all;
    for (const entry& each : found) all.push_back(each.order * 10 + each.step);
    return all;
}

TEST_CASE("the mapper creates a table as its model says") {
    CHECK(entries().sync().get().statements.empty());
    const auto table = test::db().metadata().table(test::keyspace(), "Entries");
    CHECK(table->partition_key()[1].name == "day");
    CHECK(table->clustering_key()[0].descending);
    CHECK(table->column("title")->kind == cql::column_metadata::role::static_);
    CHECK(table->column("The \"note\"")->declared.text == "text");
    CHECK(table->column("history")->declared.text == "list<int>");
    CHECK(table->column("fixed")->declared.text == "frozen<list<int>>");
    CHECK(table->column("where")->declared.text == "frozen<\"Spot\">");
    CHECK(table->options.at("caching").as<cql::option_map>().at("keys") == "NONE");
    CHECK_THAT(table->options.at("compaction").as<cql::option_map>().at("class"), contains("Leveled"));
}

TEST_CASE("the mapper inserts, gets, finds and removes") {
    CHECK_FALSE(entries().get(1, "mon", 0, 0).get());
    for (int i = 0; i < 6; ++i) entries().insert(full_entry(1, i / 2, i % 2)).get();
    CHECK(entries().get(1, "mon", 2, 1, cql::consistency::all).get() == full_entry(1, 2, 1));

    CHECK(positions(entries().find(1, "mon")) == numbers{20, 21, 10, 11, 0, 1});
    CHECK(positions(entries().find(1, "mon", 1)) == numbers{10, 11});
    CHECK(positions(entries().find(1, "mon", 1, field<&entry::step> >= 1, cql::reversed)) == numbers{11});
    CHECK(positions(entries().find(1, "mon", cql::limit(3), cql::reversed)) == numbers{1, 0, 11});
    CHECK(positions(entries().find(1, "mon", field<&entry::order> > 0, field<&entry::order> < 2)) ==
          numbers{10, 11});
    CHECK(positions(entries().find(1, "mon", field<&entry::order>.in({0, 2}))) == numbers{20, 21, 0, 1});
    CHECK(positions(test::db().query<entry>(entries().find_statement(1, "mon").page_size(4))).size() == 6);

    entries().remove(1, "mon", 2, 0).get();
    entries().remove_all(1, "mon", field<&entry::order> <= 0).get();
    CHECK(positions(entries().find(1, "mon")) == numbers{21, 10, 11});
    entries().remove_all(1, "mon").get();
    CHECK(positions(entries().find(1, "mon")).empty());
}

TEST_CASE("the mapper writes nulls only when told to") {
    entries().insert(full_entry(2)).get();
    const entry bare{.owner = 2, .day = "mon"};
    // Once as text that is not prepared yet, and then bound.
    for (int i = 0; i < 2; ++i) {
        if (!test::speaks(cql::protocol_version::v4)) {
            test::check_error(test::failure_of(entries().insert(bare, cql::ttl(1h))),
                              cql::errc::unsupported_protocol);
            continue;
        }
        entries().insert(bare, cql::ttl(1h)).get();
        entry expected = full_entry(2);
        expected.fixed.clear();  // A frozen collection that is empty is a value.
        CHECK(stored(2) == expected);
    }
    entries().insert(bare, cql::write_nulls).get();
    CHECK(stored(2) == bare);
}

TEST_CASE("the mapper updates chosen fields") {
    entry expected = full_entry(3);
    entries().insert(expected).get();
    const auto change = [](const auto&... changes) { entries().update(3, "mon", 0, 0, changes...).get(); };
    change(field<&entry::note> = "new", field<&entry::history> += {3}, field<&entry::tags> += {"c"},
           field<&entry::counts> += {{"b", 2}, {"c", 3}}, field<&entry::where> = std::nullopt);
    change(field<&entry::history>.prepend({0}), field<&entry::tags> -= {"a"}, field<&entry::counts> -= {"a"});
    change(field<&entry::history> -= {2}, field<&entry::counts>["b"] = std::nullopt,
           field<&entry::counts>["d"] = 4);
    change(field<&entry::history>[1] = 7, field<&entry::fixed> = {8, 8});
    entries().update(3, "mon", field<&entry::title> = "static").get();
    expected = {"new", 0, 3, "mon", 0, "static", {0, 7, 3}, {"b", "c"}, {{"c", 3}, {"d", 4}}, {8, 8}, {}};
    CHECK(stored(3) == expected);
}

TEST_CASE("the mapper takes a TTL and conditions in any order, and makes batches") {
    const auto seconds_left = [] {
        return test::db()
            .execute(cql::select_from("Entries")
                         .columns({cql::ttl_of("The \"note\"")})
                         .where(cql::col("owner") == 4)
                         .where(cql::col("day") == "mon"))
            .get()
            .one<int>();
    };
    const auto applied = [](cql::future<cql::result> write) { return write.get().applied(); };
    CHECK_FALSE(applied(entries().update(4, "mon", 0, 0, field<&entry::note> = "x", cql::if_exists)));
    CHECK(applied(entries().insert(full_entry(4), cql::ttl(1h), cql::if_not_exists)));
    CHECK(seconds_left() / 1000 == 3);
    CHECK_FALSE(applied(entries().insert(full_entry(4), cql::if_not_exists, cql::consistency::local_serial)));

    const auto swap = [](const char* from, const char* to) {
        return entries().update(4, "mon", 0, 0, cql::only_if(field<&entry::note> == from),
                                field<&entry::note> = to, cql::ttl(2h),
                                cql::only_if(field<&entry::title> != std::nullopt));
    };
    CHECK_FALSE(applied(swap("other", "new")));
    CHECK(applied(swap("note", "new")));
    CHECK(seconds_left() / 1000 == 7);
    CHECK(entries().get(4, "mon", 0, 0, cql::consistency::serial).get()->note == "new");
    CHECK_FALSE(applied(entries().remove(4, "mon", 0, 0, cql::only_if(field<&entry::note> == "note"))));

    cql::batch together;
    together.add(entries().remove_statement(4, "mon", 0, 0, cql::if_exists));
    together.add(entries().insert_statement(full_entry(4, 1, 1)));
    together.add(entries().update_statement(4, "mon", 2, 2, field<&entry::tags> += {"z"}));
    CHECK(applied(test::db().execute(together)));
    CHECK(positions(entries().find(4, "mon")) == numbers{22, 11});
}

cql::future<int> write_and_count(const cql::mapper<entry_model>& shared, int order) {
    for (int step = 0; step < 20; ++step) {
        const entry row = full_entry(5, order, step);
        co_await shared.insert(row);
        co_await shared.update(5, "mon", order, step, field<&entry::note> = row.day);
        const std::optional<entry> found = co_await shared.get(5, "mon", order, step);
        if (found.value().step != step) co_return -1;
    }
    const std::vector<entry> rows = co_await shared.find(5, "mon", order).collect();
    co_return static_cast<int>(std::ranges::count(rows, "mon", &entry::note));
}

TEST_CASE("threads and coroutines share a mapper from its first use") {
    static_cast<void>(entries());
    const cql::mapper fresh{test::db(), entry_table()};
    std::vector<std::future<int>> threads;
    threads.reserve(4);
    for (int order = 0; order < 4; ++order)
        threads.push_back(
            std::async(std::launch::async, [&, order] { return write_and_count(fresh, order).get(); }));
    for (auto& each : threads) CHECK(each.get() == 20);
}

struct tally {
    std::string page;
    cql::counter views;
    cql::counter clicks;
};
BOOST_DESCRIBE_STRUCT(tally, (), (page, views, clicks))

TEST_CASE("the mapper counts") {
    const auto tallies = synced(cql::model<tally, cql::partition_key<&tally::page>>{"tallies"});
    tallies.update("home", field<&tally::views> += 5).get();
    cql::batch both{cql::batch_type::counter};
    for (const char* page : {"home", "shop"})
        both.add(tallies.update_statement(page, field<&tally::views> -= 2));
    test::db().execute(both).get();
    CHECK(tallies.get("home").get()->views == 3);
    CHECK(tallies.get("home").get()->clicks == 0);
    CHECK(tallies.get("shop").get()->views == -2);
}

struct pet {
    int home = 0;
    std::string name;
};
struct cat : pet {
    static constexpr std::string_view cql_name = "cat";
    int lives = 0;
};
struct dog : pet {
    static constexpr std::string_view cql_name = "it's a dog";
    labels tricks;
};
BOOST_DESCRIBE_STRUCT(pet, (), (home, name))
BOOST_DESCRIBE_STRUCT(cat, (pet), (lives))
BOOST_DESCRIBE_STRUCT(dog, (pet), (tricks))

template <class... Kinds>
auto pet_table() {
    return cql::model<std::variant<Kinds...>, cql::partition_key<&pet::home>,
                      cql::clustering_key<&pet::name>>{"pets"}
        .discriminator("Species");
}

TEST_CASE("the structs of a variant share a table") {
    const auto cats = synced(pet_table<cat>());
    cats.insert(cat{{1, "Ada"}, 9}).get();
    const auto pets = synced(pet_table<cat, dog>());
    pets.insert(dog{{1, "Bo"}, {"sit"}}).get();
    pets.insert(std::variant<cat, dog>{cat{{1, "Cy"}, 3}}).get();
    pets.update(1, "Bo", field<&dog::tricks> += {"roll"}).get();

    const auto all = pets.find(1).collect().get();
    REQUIRE(all.size() == 3);
    CHECK(std::get<cat>(all[0]).lives == 9);
    CHECK(std::get<dog>(all[1]).tricks == labels{"roll", "sit"});
    CHECK(std::get<cat>(all[2]).name == "Cy");

    test::check_error(test::failure_of([&] { return cats.get(1, "Bo").get(); }), cql::errc::bad_value,
                      {"Species", "another struct"});
    pets.update(2, "Di", field<&cat::lives> = 1).get();
    test::check_error(pets.get(2, "Di").try_get().error(), cql::errc::null_value, {"Species"});

    pets.insert(dog{{1, "Ada"}}, cql::write_nulls).get();
    CHECK(std::holds_alternative<dog>(*pets.get(1, "Ada").get()));
    CHECK_FALSE(
        test::db().execute("SELECT lives FROM pets WHERE home = 1 LIMIT 1").get().one<std::optional<int>>());
}

struct old_badge {
    static constexpr std::string_view cql_name = "badge";
    std::string text;
};
struct new_badge : old_badge {
    std::optional<int> level;
};
struct old_member {
    int id = 0;
    int since = 0;
    old_badge badge;
    std::string fax;
};
struct new_member {
    int id = 0;
    int since = 0;
    new_badge badge;
    std::optional<std::string> club;
    std::map<int, std::vector<std::pair<int, std::string>>> visits;
};
BOOST_DESCRIBE_STRUCT(old_badge, (), (text))
BOOST_DESCRIBE_STRUCT(new_badge, (old_badge), (level))
BOOST_DESCRIBE_STRUCT(old_member, (), (id, since, badge, fax))
BOOST_DESCRIBE_STRUCT(new_member, (), (id, since, badge, club, visits))

template <class Member>
using member_model = cql::model<Member, cql::partition_key<&Member::id>, cql::clustering_key<&Member::since>>;

TEST_CASE("syncing adds columns and fields, and keeps the data") {
    const auto before = synced(member_model<old_member>{"members"});
    before.insert({1, 2020, {"gold"}, "555"}).get();

    const cql::mapper after{test::db(),
                            member_model<new_member>{"members"}.static_column<&new_member::club>()};
    const cql::sync_report plan = after.plan_sync().get();
    CHECK(plan.statements.size() == 2);
    CHECK(plan.unmapped == std::vector<std::string>{"fax"});
    CHECK(after.sync().get().statements == plan.statements);
    CHECK(after.plan_sync().get().statements.empty());

    CHECK(after.get(1, 2020).get()->badge.text == "gold");
    after.insert({2, 2021, {{"iron"}, 3}, "chess", {{1, {{2, "x"}}}}}).get();
    CHECK(after.get(2, 2021).get()->badge.level == 3);
    CHECK(before.get(1, 2020).get()->fax == "555");
    CHECK(before.sync().get().unmapped.size() == 3);
}

TEST_CASE("syncing refuses what would lose data, and changes nothing") {
    const auto refused = [](const auto& model, std::initializer_list<const char*> words) {
        const cql::error failure = test::failure_of(cql::mapper{test::db(), model}.sync());
        test::check_error(failure, cql::errc::schema_conflict, words);
        CHECK(failure.outcome() == cql::outcome::not_executed);
    };
    static_cast<void>(entries());
    refused(entry_table().type<&entry::step>("bigint").column_name<&entry::tags>("labels"),
            {"\"step\" is int, and cannot become bigint"});
    refused(entry_table().type<&entry::history>("frozen<list<int>>"),
            {"is list<int>, and cannot become frozen"});
    refused(entry_table().type<&entry::where>("\"Spot\""),
            {"is frozen<\"Spot\">, and cannot become \"Spot\""});
    refused(entry_table().descending<&entry::step>(), {"the primary key is", "\"step\" DESC"});
    refused(entry_table().static_column<&entry::tags>(), {"is regular, and cannot become static"});
    refused(entry_table().column_name<&entry::tags>("Tags"), {"would hide the values in \"tags\""});
    refused(cql::model<entry, cql::partition_key<&entry::day, &entry::owner>>{"Entries"},
            {"the primary key is"});
    CHECK_FALSE(test::db().metadata().table(test::keyspace(), "Entries")->column("labels"));
}

}  // namespace
}  // namespace mapper_test
