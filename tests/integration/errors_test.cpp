#include <cql/testing.hpp>

#include "integration/server.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::db;
using test::failure_of;

TEST_CASE("a refused connection says where") {
    cql::testing::cluster stopped;
    stopped.stop(0);
    const cql::error failure = failure_of(cql::connect(stopped.config()));
    check_error(failure, cql::errc::connect_failed, {to_string(stopped.endpoint(0)).c_str(), "refused"});
    CHECK(failure.attempts().size() == 1);
}

TEST_CASE("one contact point that answers is enough, and it may be a name") {
    cql::testing::cluster cluster{2};
    cluster.stop(1);
    cql::config config;
    config.contact_points(
        {to_string(cluster.endpoint(1)), "localhost:" + std::to_string(cluster.endpoint(0).port)});
    CHECK(cql::connect(config).get().metadata().nodes().size() == 2);
}

TEST_CASE("an unknown keyspace or datacenter fails the connection by name") {
    check_error(failure_of(cql::connect(test::config().keyspace("no_such"))), cql::errc::unknown_keyspace,
                {"\"no_such\""});
    check_error(failure_of(cql::connect(test::config().keyspace("System"))), cql::errc::unknown_keyspace,
                {"letter case", "\"system\""});
    check_error(failure_of(cql::connect(test::config().keyspace("x\"; DROP"))), cql::errc::unknown_keyspace);

    const std::string real = '"' + db().metadata().nodes().front().datacenter + '"';
    check_error(failure_of(cql::connect(test::config().local_datacenter("Mars"))), cql::errc::bad_config,
                {"\"Mars\"", real.c_str()});
}

TEST_CASE("bad CQL is an error with the server's words and the node") {
    const std::string table = test::create_table("k int PRIMARY KEY, v int");

    const cql::error syntax = failure_of(db().execute("SELECT k FORM " + table));
    check_error(syntax, cql::errc::syntax_error, {"line 1:", "FORM"});
    CHECK(syntax.outcome() == cql::outcome::not_executed);
    REQUIRE(syntax.attempts().size() == 1);
    CHECK_THAT(syntax.what(), contains(to_string(syntax.attempts()[0].node)));
    CHECK(syntax.server()->code == 0x2000);

    check_error(failure_of(db().prepare("SELECT nothing FROM " + table)), cql::errc::invalid_query,
                {"nothing"});
    check_error(failure_of(db().execute("SELECT k FROM nowhere WHERE k = ?", 1)), cql::errc::invalid_query,
                {"nowhere"});
    check_error(failure_of([] { return db().query<int>("SELECT k FROM nowhere").begin(); }),
                cql::errc::invalid_query);

    const cql::error exists = failure_of(db().execute("CREATE TABLE " + table + " (k int PRIMARY KEY)"));
    check_error(exists, cql::errc::already_exists);
    CHECK(exists.server()->keyspace == test::keyspace());
    CHECK(exists.server()->name == table);

    const cql::error too_few = failure_of(db().execute(
        cql::statement{"SELECT k FROM " + table + " WHERE k = ?", 1}.consistency(cql::consistency::three)));
    check_error(too_few, cql::errc::unavailable);
    CHECK(too_few.server()->consistency == cql::consistency::three);
    CHECK(too_few.server()->required == 3);
    CHECK(too_few.server()->alive < 3);
}

TEST_CASE("the driver refuses what cannot be right before it sends anything") {
    const std::string insert =
        "INSERT INTO " + test::create_table("k int PRIMARY KEY, v text") + " (k, v) VALUES (?, ?)";
    check_error(failure_of(db().execute(insert, 1)), cql::errc::wrong_value_count,
                {"2 marker(s) (k int, v text)", "1 value(s)"});
    check_error(failure_of(db().execute(insert, 1, "a", 3)), cql::errc::wrong_value_count, {"3 value(s)"});
    check_error(failure_of(db().execute(insert)), cql::errc::wrong_value_count, {"no values"});

    check_error(failure_of(db().execute(" /* switch */ use system")), cql::errc::invalid_argument,
                {"keyspace.table"});
    check_error(failure_of(db().prepare("USE system")), cql::errc::invalid_argument);

    const cql::prepared statement = db().prepare(insert).get();
    check_error(failure_of(db().execute(statement.bind(1, "a").timeout(0s))), cql::errc::invalid_argument,
                {"timeout"});
    check_error(failure_of(db().execute(statement.bind(1, "a").page_size(0))), cql::errc::invalid_argument,
                {"page size"});
    check_error(failure_of(cql::connect(test::config()).get().execute(statement.bind(1, "a"))),
                cql::errc::invalid_argument, {"another session"});
    check_error(failure_of([&] { return db().execute(statement.bind(1, "a")).get().rows<int>(); }),
                cql::errc::no_rows);
}
