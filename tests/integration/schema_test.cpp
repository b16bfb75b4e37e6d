#include "integration/server.hpp"

using test::db;

namespace {

std::shared_ptr<const cql::keyspace_metadata> keyspace() {
    return db().metadata().keyspace(test::keyspace());
}

std::string names_of(std::span<const cql::column_metadata> columns) {
    std::string names;
    for (const cql::column_metadata& each : columns) names += each.name + ' ';
    return names;
}

}  // namespace

TEST_CASE("metadata has a table's keys, options, indexes and user types") {
    db().execute("CREATE TYPE \"Place\" (lat double, lon double)").get();
    db().execute("CREATE TYPE a_route (name text, stops list<frozen<\"Place\">>)").get();
    db().execute(
            "CREATE TABLE trips (day date, fleet int, at timestamp, seat int, driver text STATIC, "
            "route frozen<a_route>, fares frozen<map<text, frozen<list<frozen<tuple<int, text>>>>>>, rider "
            "text, "
            "PRIMARY KEY ((fleet, day), seat, at)) WITH CLUSTERING ORDER BY (seat ASC, at DESC) "
            "AND comment = 'it''s ours' AND default_time_to_live = 60")
        .get();
    db().execute("CREATE INDEX by_rider ON trips (rider)").get();

    // One session followed the changes one by one, and the other reads them all at once.
    for (const cql::session& reader : {db(), cql::connect(test::config()).get()}) {
        const auto trips = reader.metadata().table(test::keyspace(), "trips");
        REQUIRE(trips);
        CHECK(names_of(trips->partition_key()) == "fleet day ");
        CHECK(names_of(trips->clustering_key()) == "seat at ");
        CHECK(trips->column("at")->descending);
        CHECK(trips->column("driver")->kind == cql::column_metadata::role::static_);
        CHECK(trips->id != cql::uuid{});
        CHECK(trips->options.at("comment").as<std::string>() == "it's ours");
        CHECK(trips->options.at("default_time_to_live").as<int>() == 60);
        CHECK(trips->options.at("compaction").as<std::map<std::string, std::string>>().contains("class"));
        REQUIRE(trips->indexes.size() == 1);
        CHECK(trips->indexes[0].name == "by_rider");
        CHECK(trips->indexes[0].options.at("target") == "rider");

        const cql::result selected = reader.execute("SELECT * FROM trips").get();
        for (const cql::column& each : selected.columns())
            CHECK(trips->column(each.name)->declared.type == each.type);
        const auto route = reader.metadata().keyspace(test::keyspace())->types.at("a_route");
        CHECK(route->type == trips->column("route")->declared.type);
        CHECK(route->fields.at(1).declared.text == "list<frozen<\"Place\">>");
    }

    db().execute("DROP INDEX by_rider").get();
    CHECK(keyspace()->tables.at("trips")->indexes.empty());
    db().execute("DROP TABLE trips").get();
    db().execute("DROP TYPE a_route").get();
    CHECK(!keyspace()->types.contains("a_route"));
    CHECK(keyspace()->types.contains("Place"));
}

TEST_CASE("metadata has views, functions and aggregates") {
    if (!test::needs_cassandra()) return;
    const std::string table = test::create_table("k int PRIMARY KEY, v int");
    db().execute("CREATE MATERIALIZED VIEW by_v AS SELECT * FROM " + table +
                 " WHERE k IS NOT NULL AND v IS NOT NULL PRIMARY KEY (v, k)")
        .get();
    db().execute(
            "CREATE FUNCTION plus (a int, b int) CALLED ON NULL INPUT RETURNS int LANGUAGE java AS 'return a "
            "+ b;'")
        .get();
    db().execute(
            "CREATE FUNCTION plus (a text) RETURNS NULL ON NULL INPUT RETURNS text LANGUAGE java AS 'return "
            "a;'")
        .get();
    db().execute("CREATE AGGREGATE total (int) SFUNC plus STYPE int INITCOND 0").get();

    const auto view = keyspace()->views.at("by_v");
    CHECK(view->view.value().base_table == table);
    CHECK(view->view->includes_all_columns);
    CHECK(names_of(view->partition_key()) == "v ");
    CHECK(keyspace()->functions.count("plus") == 2);
    REQUIRE(keyspace()->aggregates.contains("total"));
    const auto total = keyspace()->aggregates.find("total")->second;
    CHECK(total->state_function == "plus");
    CHECK(total->state_type.type == cql::type_id::int_);
    CHECK(total->initial_condition == "0");

    db().execute("DROP FUNCTION plus (text)").get();
    REQUIRE(keyspace()->functions.count("plus") == 1);
    const auto plus = keyspace()->functions.find("plus")->second;
    CHECK(plus->argument_names == std::vector<std::string>{"a", "b"});
    CHECK(plus->called_on_null_input);
    CHECK(plus->body == "return a + b;");

    const cql::error thrown = test::failure_of([&] {
        db().execute("INSERT INTO " + table + " (k) VALUES (1)").get();
        return db().execute("SELECT plus(k, v) FROM " + table).get();
    });
    if (test::speaks(cql::protocol_version::v4))
        CHECK(thrown.server()->argument_types == std::vector<std::string>{"int", "int"});

    db().execute("DROP MATERIALIZED VIEW by_v").get();
    CHECK(keyspace()->views.empty());
}
