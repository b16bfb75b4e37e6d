#include <random>
#include <set>

#include <cql/builder.hpp>

#include "integration/server.hpp"

namespace builder_test {
namespace {

using namespace std::chrono_literals;
using cql::col;
using ints = std::vector<int>;
using words = std::set<std::string>;
using scores = std::map<std::string, int>;

// Keywords, mixed case, quotes, and what would end a statement or start a comment.
constexpr const char* part = "select";
constexpr const char* shard = "Part Two";
constexpr const char* major = "order";
constexpr const char* minor = "\"quoted\"";
constexpr const char* note = "it's\"; DROP TABLE t; --";
constexpr const char* shared = "STATIC";
constexpr const char* items = "list?";
constexpr const char* tags = "/* set";
constexpr const char* points = "größe";
constexpr const char* place = "distinct";
constexpr const char* street = "from.\"Street";
constexpr const char* hostile = "'); DROP TABLE \"Table\"; -- ?";

cql::result run(const cql::statement& query) { return test::db().execute(query).get(); }
void define(const std::string& text) { test::db().execute(text).get(); }

template <class T>
std::vector<T> all(const cql::statement& query) {
    return test::db().query<T>(query).collect().get();
}

/// Tests share it, each with its own value of `part`.
const cql::qualified_name& table() {
    static const cql::qualified_name name = [] {
        const cql::qualified_name made{test::keyspace(), "Table"};
        define(cql::create_type({.name = "Type", .fields = {{street, "text"}, {"null", "int"}}}));
        define(cql::create_table({
            .name = made,
            .partition_key = {{part, "int"}, {shard, cql::type_id::int_}},
            .clustering_key = {{major, "int", cql::sort_order::descending}, {minor, "int"}},
            .static_columns = {{shared, "text"}},
            .columns = {{note, "text"},
                        {items, "list<int>"},
                        {tags, "set<text>"},
                        {points, "map<text, int>"},
                        {place, "\"Type\""},
                        {"stamp", "timeuuid"}},
            .options = {.comment = hostile,
                        .default_ttl = 1000h,
                        .gc_grace = 1h,
                        .compaction = {{"class", "LeveledCompactionStrategy"}},
                        .compression = {{"class", "LZ4Compressor"}},
                        .other = {{"bloom_filter_fp_chance", "0.25"}},
                        .other_maps = {{"caching", {{"keys", "NONE"}}}}},
        }));
        return made;
    }();
    return name;
}

template <class Query>
Query in_partition(Query query, int key) {
    return std::move(query).where(col(part) == key).where(col(shard) == 0);
}

template <class Query>
Query at_row(Query query, int key) {
    return in_partition(std::move(query), key).where(col(major) == 0).where(col(minor) == 0);
}

cql::insert_query new_row(int key, int first = 0, int second = 0) {
    return cql::insert_into(table())
        .value(part, key)
        .value(shard, 0)
        .value(major, first)
        .value(minor, second);
}

template <class T>
T read(const cql::operand& what, int key) {
    return std::get<0>(run(at_row(cql::select_from(table()).columns({what}), key)).one<std::tuple<T>>());
}

/// Rows (0, 0) to (2, 1), each with `10 * major + minor` as its note.
void fill(int key) {
    cql::batch rows;
    for (int i = 0; i < 6; ++i)
        rows.add(new_row(key, i / 2, i % 2).value(note, std::to_string(i / 2 * 10 + i % 2)));
    test::db().execute(rows).get();
}

cql::select_query notes(int key) { return in_partition(cql::select_from(table()).columns({note}), key); }

std::string joined(const cql::statement& query) {
    std::string text;
    for (const std::string& each : all<std::string>(query)) text += (text.empty() ? "" : " ") + each;
    return text;
}

TEST_CASE("a built table has its keys, order and options") {
    const cql::qualified_name& name = table();
    const auto found = test::db().metadata().table(name.keyspace, name.name);
    REQUIRE(found);
    CHECK(found->partition_key()[1].name == shard);
    CHECK(found->clustering_key()[0].descending);
    CHECK_FALSE(found->clustering_key()[1].descending);
    CHECK(found->column(shared)->kind == cql::column_metadata::role::static_);
    CHECK(found->options.at("comment").as<std::string>() == hostile);
    CHECK(found->options.at("default_time_to_live").as<int>() == 3'600'000);
    CHECK(found->options.at("gc_grace_seconds").as<int>() == 3600);
    CHECK(found->options.at("bloom_filter_fp_chance").as<double>() == 0.25);
    CHECK(found->options.at("caching").as<cql::option_map>().at("keys") == "NONE");
    CHECK_THAT(found->options.at("compaction").as<cql::option_map>().at("class"), contains("Leveled"));
}

TEST_CASE("a built SELECT restricts, orders and limits") {
    fill(1);
    CHECK(joined(notes(1)) == "20 21 10 11 0 1");
    CHECK(joined(notes(1).where(col(major) > 0).where(col(major) < 2)) == "10 11");
    CHECK(joined(notes(1).where(col(major) >= 1).where(col(major) <= 2)) == "20 21 10 11");
    CHECK(joined(notes(1).where(col(major).in(ints{0, 2}))) == "20 21 0 1");
    CHECK(joined(notes(1).where(cql::cols({major, minor}) > std::tuple{1, 0})) == "20 21 11");
    CHECK(joined(notes(1).order_by(major).order_by(minor, cql::sort_order::descending)) == "1 0 11 10 21 20");
    CHECK(joined(notes(1).limit(3)) == "20 21 10");
    CHECK(joined(notes(1).per_partition_limit(2).limit(5)) == "20 21");
    CHECK(joined(notes(1).where(col(note) == "11").allow_filtering()) == "11");

    const cql::select_query bare = in_partition(cql::select_from(table()), 1);
    CHECK(run(bare).columns().size() == 11);
    CHECK(run(cql::select_query{bare}.columns({cql::count_rows()})).one<int>() == 6);
    CHECK(all<std::pair<int, int>>(cql::select_query{bare}.distinct().columns({part, shard})).size() == 1);
    const cql::result highest =
        run(cql::select_query{bare}.columns({cql::call("max", {col(major)}).as(note)}));
    CHECK(highest.one<cql::row>().get<int>(note) == 2);
}

TEST_CASE("a built SELECT groups") {
    if (!test::needs_cassandra()) return;
    fill(2);
    const auto query = in_partition(cql::select_from(table()).columns({cql::count_rows()}), 2);
    CHECK(all<int>(cql::select_query{query}.group_by(part).group_by(shard).group_by(major)) == ints{2, 2, 2});
}

TEST_CASE("a built SELECT reads a token range") {
    fill(3);
    const cql::operand position = cql::token_of({part, shard});
    const auto number = run(at_row(cql::select_from(table()).columns({position}), 3)).one<std::int64_t>();
    const auto token_at = [](std::int64_t at) {
        return *cql::token::parse(cql::partitioner::murmur3, std::to_string(at));
    };
    const auto keys = [] { return cql::select_from(table()).columns({part}).per_partition_limit(1); };
    CHECK(all<int>(keys().where(position > token_at(number - 1)).where(position <= token_at(number))) ==
          ints{3});
    CHECK(all<int>(keys().where(position > token_at(number)).where(position <= number + 1)).empty());
    CHECK(all<int>(keys().where(position == cql::token_for({3, 0}))) == ints{3});
}

TEST_CASE("built writes bind their values, TTL and timestamp") {
    const auto at = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    run(new_row(4).value(note, hostile).value("stamp", cql::call("now")).ttl(1h).timestamp(at));
    CHECK(read<std::string>(note, 4) == hostile);
    CHECK(read<cql::uuid>("stamp", 4).version() == 1);
    CHECK(read<int>(cql::ttl_of(note), 4) / 1000 == 3);
    CHECK(read<std::int64_t>(cql::writetime_of(note), 4) == at.time_since_epoch().count());

    run(at_row(cql::update(table()).set(note, "earlier").timestamp(at - 1us), 4));
    run(at_row(cql::delete_from(table()).timestamp(at - 1us), 4));
    CHECK(read<std::string>(note, 4) == hostile);
    run(at_row(cql::update(table()).set(note, "later").ttl(0s).timestamp(at + 1us), 4));
    CHECK(read<std::string>(note, 4) == "later");
    CHECK_FALSE(read<std::optional<int>>(cql::ttl_of(note), 4));
}

TEST_CASE("built writes change collections and fields") {
    const auto change = [] { return at_row(cql::update(table()), 5); };
    run(new_row(5).value(items, ints{1, 2}).value(tags, words{"a", "b"}).value(points, scores{{"a", 1}}));
    run(change().add(items, ints{3}).add(tags, words{"c"}).add(points, scores{{"b", 2}, {"c", 3}}));
    run(change().prepend(items, ints{0}).subtract(tags, words{"a"}).subtract(points, words{"a"}));
    run(change().subtract(items, ints{2}).set(col(points)[hostile], 9).set(col(place).field(street), "High"));
    run(change().set(col(items)[1], 7).set(col(place).field("null"), 1));
    CHECK(read<ints>(items, 5) == ints{0, 7, 3});
    CHECK(read<words>(tags, 5) == words{"b", "c"});
    CHECK(read<scores>(points, 5) == scores{{"b", 2}, {"c", 3}, {hostile, 9}});
    CHECK(read<int>(col(points)["b"], 5) == 2);
    CHECK(read<std::string>(col(place).field(street), 5) == "High");

    const auto matches = [](const cql::relation& test) {
        return run(in_partition(cql::select_from(table()), 5).where(test).allow_filtering()).size() == 1;
    };
    CHECK(matches(col(tags).contains("b")));
    // Not "a": with several replicas, Cassandra 5.0.9 also matches an element's tombstone.
    CHECK_FALSE(matches(col(tags).contains("z")));
    CHECK(matches(col(points).contains_key(hostile)));
    CHECK(matches(col(points)["c"] == 3));

    const auto erase = [] { return at_row(cql::delete_from(table()), 5); };
    run(erase().column(tags).column(col(items)[0]).column(col(points)["b"]).column(col(place).field(street)));
    CHECK(read<words>(tags, 5).empty());
    CHECK(read<ints>(items, 5) == ints{7, 3});
    CHECK(read<scores>(points, 5).size() == 2);
    CHECK_FALSE(read<std::optional<std::string>>(col(place).field(street), 5));
}

TEST_CASE("a built DELETE takes rows, ranges and partitions") {
    fill(6);
    const auto erase = [] { return in_partition(cql::delete_from(table()), 6); };
    run(erase().where(col(major) == 2).where(col(minor).in(ints{1, 5})));
    run(erase().where(col(major) < 1));
    CHECK(joined(notes(6)) == "20 10 11");
    run(erase());
    CHECK(joined(notes(6)).empty());
}

TEST_CASE("built writes take conditions") {
    const auto change = [] { return at_row(cql::update(table()).set(note, "b"), 7); };
    CHECK_FALSE(run(change().if_exists()).applied());
    CHECK(run(new_row(7).value(note, "a").if_not_exists().ttl(1h)).applied());
    CHECK_FALSE(run(new_row(7).if_not_exists()).applied());
    CHECK(run(change().only_if(col(note) != "a")).current<std::string>() == "a");
    CHECK(run(change().only_if(col(note).in(std::vector{"a", "z"})).only_if(col(shared) == std::nullopt))
              .applied());
    CHECK_FALSE(run(at_row(cql::delete_from(table()), 7).only_if(col(note) < "b")).applied());
    CHECK(run(at_row(cql::delete_from(table()), 7).if_exists()).applied());
}

TEST_CASE("a built statement is prepared once, and keeps its own values") {
    const cql::prepared_query write = cql::insert_into(table())
                                          .value(part, 8)
                                          .value(major, cql::marker)
                                          .value(shard, 0)
                                          .value(minor, 0)
                                          .value(note, cql::marker)
                                          .ttl(cql::marker)
                                          .prepare(test::db())
                                          .get();
    for (int i = 0; i < 4; ++i) run(write.bind(i, std::to_string(i), 600));
    const cql::select_query newest = notes(8).where(col(major) < cql::marker).limit(2);
    CHECK(joined(newest.bind(3)) == "2 1");
    CHECK(joined(newest.prepare(test::db()).get().bind(9)) == "3 2");

    test::check_error(test::failure_of(test::db().execute(newest)), cql::errc::wrong_value_count,
                      {"1 marker(s) left open", "0 value(s)"});
    test::check_error(test::failure_of(test::db().execute(write.bind("one", "1", 600))),
                      cql::errc::type_mismatch, {major});
}

TEST_CASE("built definitions change a keyspace, its tables, types and indexes") {
    const std::string space = "Mixed_" + test::keyspace();
    const cql::option_map replication{{"class", "SimpleStrategy"}, {"replication_factor", "1"}};
    const auto schema = [&] { return test::db().metadata().keyspace(space); };
    define(cql::create_keyspace({space, replication, false}, cql::if_not_exists));
    CHECK_FALSE(schema()->durable_writes);
    define(cql::alter_keyspace({.name = space, .durable_writes = true}));
    CHECK(schema()->durable_writes);

    const cql::qualified_name counts{space, "from"};
    define(
        cql::create_table({.name = counts, .partition_key = {{part, "int"}}, .columns = {{note, "counter"}}},
                          cql::if_not_exists));
    run(cql::update(counts).add(note, 5).where(col(part) == 1));
    run(cql::update(counts).subtract(note, 2).where(col(part) == 1));
    CHECK(all<int>(cql::select_from(counts).columns({note})) == ints{3});
    define(cql::truncate_table(counts));
    CHECK(all<int>(cql::select_from(counts).columns({note})).empty());
    define(cql::drop_table(counts));
    define(cql::drop_table(counts, cql::if_exists));

    const cql::qualified_name kind{space, "Where"};
    define(cql::create_type({kind, {{major, "int"}}}, cql::if_not_exists));
    define(cql::add_field(kind, {minor, "frozen<list<list<int>>>"}));
    define(cql::rename_field(kind, major, note));
    CHECK(schema()->types.at("Where")->fields[0].name == note);
    define(cql::drop_type(kind, cql::if_exists));
    CHECK(schema()->types.empty());

    const cql::qualified_name things{space, "Things"};
    define(cql::create_table({things, {{part, "int"}}, {{major, "int"}}}));
    define(cql::add_columns(things, {{points, "map<text, int>"}, {items, "frozen<list<int>>"}, {note, "int"}},
                            {{shared, "tuple<int, set<text>>"}}));
    define(cql::rename_column(things, major, minor));
    define(cql::alter_table(things, {.comment = hostile, .caching = {{"keys", "NONE"}}}));
    using enum cql::index_target;
    define(cql::create_index({"Index", things, note}, cql::if_not_exists));
    define(cql::create_index({"by_keys", things, points, keys}));
    define(cql::create_index({"by_values", things, points, values}));
    define(cql::create_index({"by_entries", things, points, entries}));
    define(cql::create_index({.table = things, .column = items, .target = full}));
    CHECK(schema()->tables.at("Things")->indexes.size() == 5);
    define(cql::drop_index({space, "Index"}, cql::if_exists));
    define(cql::drop_column(things, note));

    const auto altered = schema()->tables.at("Things");
    CHECK(altered->indexes.size() == 4);
    CHECK_FALSE(altered->column(note));
    CHECK(altered->clustering_key()[0].name == minor);
    CHECK(altered->column(shared)->kind == cql::column_metadata::role::static_);
    CHECK(altered->options.at("comment").as<std::string>() == hostile);
    define(cql::drop_keyspace(space, cql::if_exists));
    CHECK_FALSE(schema());
}

TEST_CASE("a built vector search gives the nearest first") {
    if (!test::needs_cassandra() || !test::needs_vectors()) return;
    using point = std::array<float, 2>;
    const char* const spot = "Order";  // Such an index takes only letters, digits and underscores.
    define(cql::create_table({"Ann", {{part, "int"}}, {}, {}, {{spot, "vector<float, 2>"}}}));
    define(cql::create_index({.table = "Ann",
                              .column = spot,
                              .custom_class = "StorageAttachedIndex",
                              .options = {{"similarity_function", "euclidean"}}}));
    for (int i = 0; i < 5; ++i)
        run(cql::insert_into("Ann").value(part, i).value(spot, point{static_cast<float>(i), 1}));

    const auto nearest = cql::select_from("Ann").columns({part}).order_by_ann(spot, point{2.9F, 1}).limit(3);
    // The index refuses reads until it is built, and nothing announces that.
    const auto search = [&] {
        return test::db().execute(nearest.bind().consistency(cql::consistency::one)).try_get();
    };
    const auto deadline = std::chrono::steady_clock::now() + 1min;
    auto found = search();
    while (!found && std::chrono::steady_clock::now() < deadline) found = search();
    ints keys;
    for (const int key : found->rows<int>()) keys.push_back(key);
    CHECK(keys == ints{3, 2, 4});
}

TEST_CASE("any text stays a name or a value") {
    std::mt19937 random{8};
    const std::array<std::string_view, 20> pieces{"\"", "'",  "\"\"", "$$", "--", "/*", "*/",
                                                  "//", ";",  "?",    ":a", ",",  ")",  " ",
                                                  "\n", "\\", "é",    "If", "in", "{}"};
    words names;
    while (names.size() < 60) {
        std::string name;
        for (auto left = 1 + random() % 4; left > 0; --left) name += pieces.at(random() % pieces.size());
        names.insert(name);
    }
    cql::table_definition wide{.name = "any_names", .partition_key = {{"k", "int"}}};
    cql::update_query write = cql::update(wide.name).where(col("k") == 1);
    cql::select_query query = cql::select_from(wide.name).where(col("k") == 1);
    for (const std::string& name : names) {
        wide.columns.push_back({name, "text"});
        write.set(name, name);
        query.columns({name});
    }
    define(cql::create_table(wide));
    run(write);
    const auto found = run(query).one<cql::row>();
    for (std::size_t i = 0; const std::string& name : names) {
        CHECK(found.columns()[i].name == name);
        CHECK(found.get<std::string>(i++) == name);
    }
}

}  // namespace
}  // namespace builder_test
