#include <future>
#include <numeric>
#include <thread>

#include "integration/server.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::db;
using test::failure_of;

namespace {

struct user {
    cql::uuid id;
    std::string name;
    std::optional<std::int32_t> age;
};
BOOST_DESCRIBE_STRUCT(user, (), (id, name, age))

cql::future<std::string> name_of(cql::session db, cql::prepared by_id, cql::uuid id) {
    cql::result r = co_await db.execute(by_id.bind(id));
    co_return r.one<user>().name;
}

}  // namespace

TEST_CASE("the first example: text, pages, a future, a callback, a coroutine and a trace") {
    const cql::session db = cql::connect(test::config()).get();
    db.execute("CREATE TABLE users (id uuid PRIMARY KEY, name text, age int)").get();
    const cql::uuid id = cql::uuid::random();

    db.execute("INSERT INTO users (id, name) VALUES (?, ?)", id, "Ada").get();

    std::vector<std::string> greeted;
    for (const user& u : db.query<user>("SELECT id, name, age FROM users")) greeted.push_back(u.name);
    CHECK(greeted == std::vector<std::string>{"Ada"});

    const cql::prepared by_id = db.prepare("SELECT id, name, age FROM users WHERE id = ?").get();
    const user a = db.execute(by_id.bind(id)).get().one<user>();
    CHECK(a.id == id);
    CHECK(a.name == "Ada");
    CHECK(!a.age);

    std::promise<std::string> called;
    db.execute(by_id.bind(id)).then([&](cql::expected<cql::result> r) {
        called.set_value(r->one<user>().name);
    });
    CHECK(called.get_future().get() == "Ada");

    CHECK(name_of(db, by_id, id).get() == "Ada");

    const cql::result traced = db.execute(by_id.bind(id).consistency(cql::consistency::all).traced()).get();
    const cql::trace trace = db.fetch_trace(traced.info()).get();
    CHECK(trace.id == traced.info().trace_id);
    CHECK(trace.coordinator == traced.info().coordinator.address);
    CHECK(trace.duration > 0us);
    CHECK(trace.parameters.at("consistency_level") == "ALL");
    CHECK(abs(std::chrono::system_clock::now() - trace.started_at) < 10min);
    REQUIRE(trace.events.size() >= 2);
    for (const cql::trace_event& event : trace.events) {
        CHECK(abs(event.time - trace.started_at) < 1min);
        CHECK(!event.activity.empty());
        CHECK_THAT(to_string(trace), contains(event.activity));
    }
    check_error(failure_of(db.fetch_trace(db.execute(by_id.bind(id)).get().info())), cql::errc::not_traced,
                {"traced()"});
}

TEST_CASE("100,000 concurrent requests each get their own answer") {
    constexpr int requests = 100'000;
    constexpr int keys = 5000;
    const std::string table = test::create_table("k int PRIMARY KEY, v bigint");
    const cql::session db = cql::connect(test::config().io_threads(GENERATE(1, 2))).get();

    std::vector<cql::future<cql::result>> pending;
    pending.reserve(requests);
    for (int k = 0; k < keys; ++k)
        pending.push_back(db.execute("INSERT INTO " + table + " (k, v) VALUES (?, ?)", k, k * 7));
    for (const auto& written : cql::when_all(pending).get()) written.value();

    // A stream id's next user never has the key of its last, so a mix-up cannot go unseen.
    const cql::prepared read = db.prepare("SELECT k, v FROM " + table + " WHERE k = ?").get();
    const auto key_of = [](int request) { return static_cast<int>(std::int64_t{request} * 7919 % keys); };
    pending.clear();
    for (int i = 0; i < requests; ++i) pending.push_back(db.execute(read.bind(key_of(i))));
    int right = 0;
    for (int i = 0; i < requests; ++i) {
        right += pending[i].get().one<std::tuple<int, int>>() == std::tuple{key_of(i), key_of(i) * 7} ? 1 : 0;
    }
    CHECK(right == requests);
}

TEST_CASE("many threads share one session") {
    const std::string table = test::create_table("k int PRIMARY KEY, v int");
    const cql::session db = cql::connect(test::config().io_threads(2)).get();
    std::vector<std::future<int>> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        threads.push_back(std::async(std::launch::async, [=] {
            int right = 0;
            for (int k = thread * 100; k < (thread + 1) * 100; ++k) {
                db.execute("INSERT INTO " + table + " (k, v) VALUES (?, ?)", k, -k).get();
                right +=
                    db.execute("SELECT v FROM " + table + " WHERE k = ?", k).get().one<int>() == -k ? 1 : 0;
            }
            return right;
        }));
    }
    for (auto& thread : threads) CHECK(thread.get() == 100);
}

TEST_CASE("the last of many unawaited writes to a cell wins") {
    const std::string table = test::create_table("k int PRIMARY KEY, v int");
    const cql::session db = cql::connect(test::config().io_threads(2)).get();
    // Falling values, because the server breaks a tie in favour of the larger. The first writes wait for the
    // statement to be prepared, and every third is plain text.
    std::vector<cql::future<cql::result>> writes;
    for (int v = 3000; v > 0; --v) {
        const std::string insert = "INSERT INTO " + table + " (k, v) VALUES ";
        writes.push_back(v % 3 == 0 ? db.execute(insert + "(1, " + std::to_string(v) + ")")
                                    : db.execute(insert + "(?, ?)", 1, v));
    }
    for (const auto& written : cql::when_all(writes).get()) written.value();
    CHECK(db.execute("SELECT v FROM " + table + " WHERE k = 1").get().one<int>() == 1);
}

TEST_CASE("a write can be given its time") {
    const std::string table = test::create_table("k int PRIMARY KEY, v int");
    const std::chrono::sys_time<std::chrono::microseconds> at{1'700'000'000'123'456us};
    db().execute(cql::statement{"INSERT INTO " + table + " (k, v) VALUES (?, ?)", 1, 2}.timestamp(at)).get();
    CHECK(db().execute("SELECT writetime(v) FROM " + table).get().one<std::int64_t>() ==
          at.time_since_epoch().count());
}

TEST_CASE("a request goes to a replica of the token that the server computes") {
    const std::string table = test::create_table("a int, b text, c blob, v int, PRIMARY KEY ((a, b, c))");
    const cql::prepared insert =
        db().prepare("INSERT INTO " + table + " (c, v, a, b) VALUES (?, ?, ?, ?)").get();
    const cql::prepared token_of =
        db().prepare("SELECT token(a, b, c) FROM " + table + " WHERE b = ? AND c = ? AND a = ?").get();

    for (int size = 1; size <= 40; ++size) {
        const cql::blob high_bytes(size, static_cast<std::byte>(0x80 + size));
        const cql::result written = db().execute(insert.bind(high_bytes, 0, -size, "kremówki")).get();
        const auto servers =
            db().execute(token_of.bind("kremówki", high_bytes, -size)).get().one<std::int64_t>();

        test::check_came_from_replica(written, servers);
    }
}

TEST_CASE("a prepared SELECT * follows its table's columns") {
    const std::string table = test::create_table("k int PRIMARY KEY, a text, z int");
    db().execute("INSERT INTO " + table + " (k, a, z) VALUES (1, 'first', 26)").get();
    const cql::prepared all = db().prepare("SELECT * FROM " + table + " WHERE k = ?").get();
    const cql::result before = db().execute(all.bind(1)).get();

    const cql::session other = cql::connect(test::config()).get();
    other.execute("ALTER TABLE " + table + " ADD m double").get();
    other.execute("INSERT INTO " + table + " (k, m) VALUES (1, 0.5)").get();
    other.execute(all.text(), 1).get();  // The server knows the id again, and will not say UNPREPARED.

    for (int run = 0; run < 3; ++run) {
        CHECK(db().execute(all.bind(1)).get().one<std::tuple<int, std::string, double, int>>() ==
              std::tuple{1, "first", 0.5, 26});
    }
    CHECK(before.one<std::tuple<int, std::string, int>>() == std::tuple{1, "first", 26});
}

TEST_CASE("values are never sent for the types of a table that was dropped") {
    const std::string table = test::create_table("k int PRIMARY KEY, v bigint");
    const std::string insert = "INSERT INTO " + table + " (k, v) VALUES (?, ?)";
    const cql::prepared old = db().prepare(insert).get();
    db().execute(old.bind(1, 5)).get();

    db().execute("DROP TABLE " + table).get();
    db().execute("CREATE TABLE " + table + " (k int PRIMARY KEY, v double)").get();
    db().execute(insert, 2, 2.5).get();

    // Its eight bytes would pass for a double.
    const cql::error stale = failure_of(db().execute(old.bind(1, 5)));
    check_error(stale, cql::errc::statement_changed, {"prepare it again"});
    CHECK(stale.outcome() == cql::outcome::not_executed);
    CHECK(db().execute("SELECT k, v FROM " + table).get().one<std::tuple<int, double>>() ==
          std::tuple{2, 2.5});
}

TEST_CASE("a server's warning comes through, with the trace id beside it") {
    const std::string table = test::create_table("k int PRIMARY KEY");
    const cql::result counted = db().execute(cql::statement{"SELECT count(*) FROM " + table}.traced()).get();
    CHECK(counted.one<int>() == 0);
    CHECK(counted.info().trace_id);
    if (test::is_scylla()) return;  // It has no such warning.
    REQUIRE(counted.info().warnings.size() == (test::speaks(cql::protocol_version::v4) ? 1 : 0));
    for (const std::string& warning : counted.info().warnings) CHECK_THAT(warning, contains("Aggregation"));
}
