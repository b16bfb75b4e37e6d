#include <map>
#include <ranges>

#include "simulation/world.hpp"

using namespace test;
using cql::testing::received_request;

namespace {

constexpr std::string_view unqualified = "SELECT v FROM t WHERE k = ?";

void create_keyspace(const cql::session& db, const std::string& name, const std::string& value) {
    db.execute("CREATE KEYSPACE " + name +
               " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
        .get();
    db.execute("CREATE TABLE " + name + ".t (k int PRIMARY KEY, v text)").get();
    db.execute("INSERT INTO " + name + ".t (k, v) VALUES (1, ?)", value).get();
}

}  // namespace

TEST_CASE("a node that forgets a statement twice still serves it") {
    world w{1};
    const cql::session db = w.connect();
    w.on_execute(server_says(cql::errc::unprepared), 2);
    CHECK(db.execute(insert_text, 1, "third time").get().info().attempts == 1);
    CHECK(w.take(request_kind::prepare).size() == 2);
}

TEST_CASE("one text in two keyspaces is two statements, each prepared again in its own") {
    world w{1};
    const cql::session db = w.connect(w.config().keyspace("ks"));
    create_keyspace(db, "other", "elsewhere");
    const cql::session view = db.with(cql::options{}.keyspace("other"));
    const cql::session second = w.connect(w.config().keyspace("other").protocol(cql::protocol_version::v4));
    const cql::prepared here = db.prepare(unqualified).get();
    const cql::prepared there = view.prepare(unqualified).get();

    const auto value = [](cql::future<cql::result> answer) { return answer.get().one<std::string>(); };
    for (int round = 0; round < 2; ++round) {
        CHECK(value(db.execute(unqualified, 1)) == "1");
        CHECK(value(view.execute(unqualified, 1)) == "elsewhere");
        CHECK(value(second.execute(unqualified, 1)) == "elsewhere");
        CHECK(value(db.execute(cql::statement{unqualified, 1}.keyspace("other"))) == "elsewhere");
        CHECK(value(view.execute("SELECT v FROM t WHERE k = 1")) == "elsewhere");
        w.cluster.forget_prepared(0);
        CHECK(value(db.execute(there.bind(1))) == "elsewhere");
        CHECK(value(view.execute(here.bind(1))) == "1");
    }
    check_error(failure_of(db.execute(here.bind(1).keyspace("other"))), cql::errc::invalid_argument,
                {"keeps its keyspace"});
    const auto bound_here = cql::batch{}.add(db.prepare("UPDATE t SET v = 'x' WHERE k = ?").get().bind(1));
    check_error(failure_of(db.execute(cql::batch{bound_here}.keyspace("other"))), cql::errc::invalid_argument,
                {"keeps its keyspace"});
    check_error(failure_of(second.with(cql::options{}.keyspace("ks")).execute(unqualified, 1)),
                cql::errc::unsupported_protocol, {"v5"});
    CHECK(view.execute("CREATE TABLE made (k int PRIMARY KEY)").get().info().schema_agreed);
    CHECK(db.metadata().table("other", "made"));
}

TEST_CASE("a batch survives a node that has forgotten all its statements, and is applied once") {
    world w{1};
    const cql::session db = w.connect();
    db.execute("CREATE TABLE ks.log (k int PRIMARY KEY, items list<int>)").get();
    cql::batch appends;
    appends.add("UPDATE ks.log SET items = items + [0] WHERE k = 0");
    for (int k = 1; k <= 5; ++k) {
        appends.add(db.prepare("UPDATE ks.log SET items = items + ? WHERE k = " + std::to_string(k))
                        .get()
                        .bind(std::vector{k}));
    }
    w.cluster.forget_prepared(0);
    w.take();

    db.execute(appends).get();
    CHECK(w.take(request_kind::batch).size() == 2);
    const auto rows =
        db.query<std::tuple<int, std::vector<int>>>("SELECT k, items FROM ks.log").collect().get();
    CHECK(rows.size() == 6);
    for (const auto& [k, items] : rows) CHECK(items == std::vector{k});

    // Many copies of one statement earn a node no more chances than one.
    cql::batch copies;
    for (int k = 0; k < 50; ++k) copies.add(insert_text, k, "x");
    w.cluster.add_fault({{.kind = request_kind::batch}, server_says(cql::errc::unprepared)});
    check_error(failure_of(db.execute(copies)), cql::errc::unprepared);
    CHECK(w.take(request_kind::batch).size() == 4);
}

TEST_CASE("a batch is sent again only if it, or each of its statements, is marked idempotent") {
    world w;
    const cql::session db = w.connect();
    const auto attempts = [&](const cql::batch& writes) {
        w.cluster.add_fault(
            {{.kind = request_kind::batch, .times = 1}, server_says(cql::errc::server_overloaded)});
        const auto answer = db.execute(writes).try_get();
        return answer ? answer->info().attempts : 1;
    };
    const auto marked = cql::statement{insert_text, 1, "a"}.idempotent();
    CHECK(attempts(cql::batch{}.add(marked).add(insert_text, 2, "b")) == 1);
    CHECK(attempts(cql::batch{}.add(marked).add(marked)) == 2);
    CHECK(attempts(cql::batch{}.add(insert_text, 2, "b").idempotent()) == 2);
    CHECK(attempts(
              cql::batch{}.add(marked).add("UPDATE ks.t SET v = 'c' WHERE k = 1 IF EXISTS").idempotent()) ==
          1);
    CHECK(attempts(cql::batch{}.add(cql::statement{marked}.idempotent(false)).idempotent()) == 1);
    CHECK(attempts(cql::batch{cql::batch_type::counter}.add(marked).idempotent()) == 1);
}

TEST_CASE("no connection carries a request before it is in the session's keyspace") {
    world w;
    const cql::session admin = w.connect();
    create_keyspace(admin, "other", "elsewhere");
    w.cluster.add_fault({{.node = 1, .text_contains = "USE"}, cql::testing::delay{3s}});
    w.take();

    const cql::session db = cql::connect(w.config().keyspace("other")).get();
    const auto read_for = [&](std::chrono::seconds span, const std::string& expected) {
        for (auto left = span; left > 0s; left -= 1s) {
            for (int i = 0; i < 3; ++i)
                CHECK(db.execute("SELECT v FROM t").get().one<std::string>() == expected);
            w.cluster.advance(1s);
        }
    };
    read_for(4s, "elsewhere");
    check_error(failure_of(db.execute("USE ks")), cql::errc::invalid_argument);

    admin.execute("DROP KEYSPACE other").get();
    for (std::size_t node = 0; node < 3; ++node) w.cluster.stop(node), w.cluster.start(node);
    w.cluster.advance(30s);
    check_error(failure_of(db.execute("SELECT v FROM t")), cql::errc::no_node_available,
                {"keyspace \"other\" does not exist"});
    create_keyspace(admin, "other", "anew");
    read_for(20s, "anew");

    std::map<std::size_t, std::chrono::steady_clock::time_point> entered;
    std::size_t on_slow_node = 0;
    for (const received_request& request : w.take(request_kind::query)) {
        if (request.text.starts_with("USE"))
            entered[request.connection] = request.at + (request.node == 1 ? 3s : 0s);
        if (request.text != "SELECT v FROM t") continue;
        REQUIRE(entered.contains(request.connection));
        CHECK(request.at >= entered[request.connection]);
        on_slow_node += request.node == 1 ? 1 : 0;
    }
    CHECK(on_slow_node > 0);
    db.close().get();
}

TEST_CASE("columns are skipped only where the protocol can say that they changed") {
    const auto version =
        GENERATE(cql::protocol_version::v3, cql::protocol_version::v4, cql::protocol_version::v5);
    world w{1};
    const cql::session db = w.connect(w.config().protocol(version));
    const cql::session other = w.connect();
    const cql::prepared all = db.prepare("SELECT * FROM ks.t WHERE k = ?").get();
    const cql::result before = db.execute(all.bind(1)).get();
    CHECK(w.take().at(0).skip_metadata == (version == cql::protocol_version::v5));

    // With no event and no UNPREPARED, only the answer itself can tell.
    w.cluster.add_fault({{.kind = request_kind::execute, .times = 1}, cql::testing::stop_reading{}});
    auto overtaken = db.execute(all.bind(1));
    other.execute("ALTER TABLE ks.t ADD m int").get();
    other.prepare(all.text()).get();
    w.cluster.release_held();

    using wider = std::tuple<int, std::optional<int>, std::string>;
    CHECK(overtaken.get().one<wider>() == wider{1, std::nullopt, "1"});
    CHECK(db.execute(all.bind(2)).get().one<wider>() == wider{2, std::nullopt, "2"});
    CHECK(before.one<std::tuple<int, std::string>>() == std::tuple{1, "1"});
}

TEST_CASE("too few replicas for a write to several partitions does not prove that none of it ran") {
    world w;
    const cql::session db = w.connect();
    const auto outcome_of = [&](request_kind kind, const auto& write) {
        w.cluster.clear_faults();
        w.cluster.add_fault({{.kind = kind}, server_says(cql::errc::unavailable)});
        const cql::error failure = failure_of(db.execute(write));
        CHECK(failure.attempts().size() == (failure.outcome() == cql::outcome::unknown ? 1 : 2));
        return failure.outcome();
    };
    const auto two = [](cql::batch_type type) {
        return cql::batch{type}.add(insert_text, 1, "a").add(insert_text, 2, "b");
    };
    CHECK(outcome_of(request_kind::batch, two(cql::batch_type::counter)) == cql::outcome::unknown);
    CHECK(outcome_of(request_kind::batch, two(cql::batch_type::unlogged)) == cql::outcome::unknown);
    CHECK(outcome_of(request_kind::batch, two(cql::batch_type::logged)) == cql::outcome::not_executed);
    CHECK(outcome_of(request_kind::execute, cql::statement{"UPDATE ks.t SET v = ? WHERE k IN (1, 2)", "c"}) ==
          cql::outcome::unknown);
    CHECK(outcome_of(request_kind::execute, cql::statement{"SELECT v FROM ks.t WHERE k IN (?, 2)", 1}) ==
          cql::outcome::not_executed);
}

TEST_CASE("text that is not prepared yet is held to the same limit, and keeps no view of the caller's") {
    world w{1};
    const cql::session db = w.connect(w.config().max_request_size(1000));
    db.execute("CREATE TABLE ks.lists (k int PRIMARY KEY, l list<int>)").get();
    w.take();
    check_error(failure_of(db.execute("UPDATE ks.lists SET l = ? WHERE k = 1", std::vector<int>(200))),
                cql::errc::request_too_large);
    CHECK(w.take().empty());

    std::vector numbers{1, 2, 3};
    auto written = db.execute("UPDATE ks.lists SET l = ? WHERE k = 2", std::ranges::subrange{numbers});
    numbers.assign(3, 9);
    written.get();
    CHECK(db.execute("SELECT l FROM ks.lists").get().one<std::vector<int>>() == std::vector{1, 2, 3});
}

TEST_CASE("requests go on while schema changes come faster than a statement can be prepared") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.add_fault({{.kind = request_kind::prepare}, cql::testing::delay{20ms}});
    const cql::schema_change altered{cql::schema_change::verb::updated, cql::schema_change::object::table,
                                     "ks", "t"};
    cql::future<cql::result> written;
    for (int tick = 0; tick < 20; ++tick) {
        w.cluster.send_event(altered);
        w.cluster.advance(5ms);
        if (tick == 0)
            written =
                db.execute(cql::batch{}.add(insert_text, 1, "a").add("DELETE FROM ks.t WHERE k = ?", 2));
    }
    REQUIRE(written.ready());
    written.get();
}

TEST_CASE("a batch may time out between the preparing of one statement with new types and the next") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(1));
    const cql::session other = w.connect();
    constexpr std::string_view update_text = "UPDATE ks.t SET v = ? WHERE k = ?";
    db.execute(update_text, "a", 1).get();
    w.on_execute(cql::testing::hold{});
    auto blocking = db.execute(select_text, 1);
    auto written = db.execute(cql::batch{}.add(insert_text, 1, "a").add(update_text, "b", 2));
    w.cluster.advance(10ms);

    other.execute("DROP TABLE ks.t").get();
    other.execute("CREATE TABLE ks.t (k bigint PRIMARY KEY, v text)").get();
    w.cluster.add_fault(
        {{.kind = request_kind::prepare, .text_contains = "UPDATE"}, cql::testing::drop_reply{}});
    w.cluster.release_held();
    blocking.get();
    check_error(failure_of(std::move(written)), cql::errc::timeout, {"without being sent"});
}

TEST_CASE("speculative attempts on many nodes that forgot a statement do not use up its preparations") {
    world w{6, 6};
    const cql::session db = w.connect(w.config()
                                          .retry(cql::fallthrough_retry())
                                          .retry_budget(1)
                                          .speculation(cql::constant_speculation(1us, 5)));
    for (int k = 0; k < 10; ++k) {
        w.cluster.advance(10s);
        for (std::size_t node = 0; node < 6; ++node) w.cluster.forget_prepared(node);
        CHECK(db.execute(select_text, k).get().info().attempts == 1);
    }
}

TEST_CASE("a full cache forgets the texts that are no longer used, and keeps those that are") {
    world w{1};
    const cql::session db = w.connect();
    const auto filler = [](int number) {
        return std::string{select_text} + " /* " + std::to_string(number) + std::string(60'000, ' ') + "*/";
    };
    constexpr int fillers = 300;  // More than the cache's 16 MiB.
    for (int number = 0; number < fillers; ++number) {
        db.execute(filler(number), 1).get();
        db.execute(select_text, 1).get();
    }
    CHECK(w.take(request_kind::prepare).size() == fillers);
    CHECK(db.execute(filler(0), 1).get().one<std::string>() == "1");
    CHECK(w.take(request_kind::prepare).size() == 1);
}
