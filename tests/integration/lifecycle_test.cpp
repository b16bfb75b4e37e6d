#include <algorithm>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <cql/testing.hpp>

#include "integration/server.hpp"
#include "support/certificates.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::db;
using test::failure_of;

namespace {

constexpr std::string_view any_query = "SELECT key FROM system.local";

/// Keeps a session's events until a test asks for them.
class event_log {
public:
    explicit event_log(const cql::session& db)
        : subscription_{db.on_event([this](const cql::event& news) {
              const std::lock_guard lock{mutex_};
              events_.push_back(news);
              changed_.notify_all();
          })} {}

    /// Waits until `count` events of type `Event` have matched.
    template <class Event>
    bool sees(std::size_t count, const auto& matches) {
        std::unique_lock lock{mutex_};
        return changed_.wait_for(lock, 120s, [&] {
            return static_cast<std::size_t>(std::ranges::count_if(events_, [&](const cql::event& each) {
                       return std::holds_alternative<Event>(each) && matches(std::get<Event>(each));
                   })) >= count;
        });
    }
    bool sees(const cql::schema_change& wanted) {
        return sees<cql::schema_change>(1, [&](const cql::schema_change& each) { return each == wanted; });
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<cql::event> events_;
    cql::subscription subscription_;
};

cql::schema_change table_change(cql::schema_change::verb what, const std::string& table) {
    return {what, cql::schema_change::object::table, test::keyspace(), table};
}

}  // namespace

TEST_CASE("metadata shows the nodes, and a schema change as soon as it completes") {
    const cql::metadata before = db().metadata();
    CHECK(before.partitioner() == cql::partitioner::murmur3);
    CHECK(before.cluster_name() ==
          db().execute("SELECT cluster_name FROM system.local").get().one<std::string>());
    CHECK(before.nodes().size() == db().execute("SELECT peer FROM system.peers").get().size() + 1);
    CHECK_THAT(before.keyspace(test::keyspace())->replication.at("class"),
               contains("NetworkTopologyStrategy"));

    const cql::result created =
        db().execute(R"(CREATE TABLE "Shown" (z int, y text, c2 int, c1 int, a set<int>, )"
                     "PRIMARY KEY ((z, y), c2, c1)) WITH CLUSTERING ORDER BY (c2 DESC, c1 ASC)")
            .get();
    CHECK(created.info().schema_agreed);
    CHECK(!before.table(test::keyspace(), "Shown"));
    const auto table = db().metadata().table(test::keyspace(), "Shown");
    REQUIRE(table);
    std::string columns;
    for (const cql::column_metadata& each : table->columns) {
        columns += each.name + ' ' + each.declared.text + ' ' + "PCSR"[static_cast<int>(each.kind)] +
                   (each.descending ? " desc; " : "; ");
    }
    CHECK(columns == "z int P; y text P; c2 int C desc; c1 int C; a set<int> R; ");

    db().execute(R"(DROP TABLE "Shown")").get();
    CHECK(!db().metadata().table(test::keyspace(), "Shown"));
}

TEST_CASE("a table made by another client reaches on_event") {
    const cql::session watcher = cql::connect(test::config()).get();
    event_log events{watcher};

    const std::string table = test::create_table("k int PRIMARY KEY");
    REQUIRE(events.sees(table_change(cql::schema_change::verb::created, table)));
    CHECK(watcher.metadata().table(test::keyspace(), table));

    db().execute("DROP TABLE " + table).get();
    REQUIRE(events.sees(table_change(cql::schema_change::verb::dropped, table)));
    CHECK(!watcher.metadata().table(test::keyspace(), table));
}

TEST_CASE("callbacks run on the loop, where they may start requests but not block") {
    std::promise<cql::error> refusal;
    std::promise<std::string> nested;
    db().execute(any_query).then([&](const cql::expected<cql::result>&) {
        auto inner = db().execute(any_query);
        refusal.set_value(inner.try_get().error());
        inner.then(
            [&](const cql::expected<cql::result>& answer) { nested.set_value(answer->one<std::string>()); });
    });
    check_error(refusal.get_future().get(), cql::errc::would_deadlock, {"then() or co_await"});
    CHECK(nested.get_future().get() == "local");
}

TEST_CASE("requests in flight outlive the last handle") {
    cql::future<cql::result> pending = cql::connect(test::config()).get().execute(any_query);
    CHECK(pending.get().one<std::string>() == "local");

    std::promise<bool> dropped;
    {
        const cql::session short_lived = cql::connect(test::config()).get();
        short_lived.execute(any_query).then(
            [&, last = std::optional{short_lived}](const auto& answer) mutable {
                last.reset();
                dropped.set_value(answer.has_value());
            });
    }
    CHECK(dropped.get_future().get());
}

TEST_CASE("close lets every accepted request end, while other threads go on submitting") {
    const cql::session closing = cql::connect(test::config().io_threads(2)).get();
    std::atomic<int> started = 0;
    std::atomic<int> answered = 0;
    std::atomic<int> refused = 0;
    const auto submit = [&] {
        for (int i = 0; i < 500; ++i) {
            ++started;
            closing.execute(any_query).then([&](const cql::expected<cql::result>& answer) {
                if (answer) ++answered;
                if (!answer && answer.error().code() == cql::errc::closed) ++refused;
            });
        }
    };
    submit();
    auto first = std::async(std::launch::async, submit);
    auto second = std::async(std::launch::async, submit);
    closing.close().get();
    first.get(), second.get();

    CHECK(answered >= 500);
    CHECK(answered + refused == started);
    check_error(failure_of(closing.execute(any_query)), cql::errc::closed);
    closing.close().get();
}

TEST_CASE("in a forked child the parent's session fails cleanly") {
    const cql::session& parents = db();
    const pid_t child = fork();
    if (child == 0) {
        const auto answer = parents.execute("SELECT key FROM system.local WHERE key = ?", "local").try_get();
        _exit(!answer && answer.error().code() == cql::errc::closed && parents.close().try_get() ? 0 : 1);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
    CHECK(parents.execute(any_query).get().size() == 1);
}

TEST_CASE("the session outlives a restart of the whole cluster") {
    if (!test::needs_restart()) return;
    const std::string table = test::create_table("k int PRIMARY KEY, v text");
    db().execute("INSERT INTO " + table + " (k, v) VALUES (?, ?)", 1, "before").get();
    const cql::prepared read = db().prepare("SELECT v FROM " + table + " WHERE k = ?").get();
    const cql::session watcher = cql::connect(test::config()).get();
    event_log events{watcher};
    event_log own_events{db()};

    test::restart_cluster();

    const std::size_t nodes = db().metadata().nodes().size();
    for (const auto what : {cql::node_change::verb::down, cql::node_change::verb::up}) {
        REQUIRE(
            own_events.sees<cql::node_change>(nodes, [&](const auto& each) { return each.change == what; }));
    }
    CHECK(db().execute(read.bind(1)).get().one<std::string>() == "before");
    db().execute("INSERT INTO " + table + " (k, v) VALUES (?, ?)", 1, "after").get();
    CHECK(db().execute(read.bind(1)).get().one<std::string>() == "after");

    // The watcher's own change completes only once its control connection is back.
    watcher.execute("CREATE TABLE after_restart (k int PRIMARY KEY)").get();
    db().execute("DROP TABLE " + table).get();
    CHECK(events.sees(table_change(cql::schema_change::verb::dropped, table)));
}

TEST_CASE("answers that came in time beat their deadlines, however long a callback holds up the loop") {
    cql::testing::cluster cluster;
    const cql::session db = cql::connect(cluster.config().runtime(test::config().values().runtime)).get();
    cluster.add_fault({{.text_contains = "SELECT *"}, cql::testing::hold{}});

    constexpr std::size_t count = 200;
    std::vector<cql::future<cql::result>> pending(count);
    for (auto& each : pending) each = db.execute(cql::statement{"SELECT * FROM system.local"}.timeout(2s));
    db.execute(any_query).get();  // Answered behind them, so all are held by now.

    // Virtual time cannot pass inside a callback, so this one really waits.
    std::promise<void> blocking;
    db.capacity().then([&](const cql::expected<void>&) {
        blocking.set_value();
        std::this_thread::sleep_for(2100ms);
    });
    blocking.get_future().get();
    cluster.release_held();
    CHECK(std::ranges::count(cql::when_all(pending).get(), true, &cql::expected<cql::result>::has_value) ==
          count);
}

TEST_CASE("TLS and a login work on real sockets, with a provider that answers from another thread") {
    const test::certificate root = test::certificate::authority();
    const cql::testing::cluster cluster{
        {.tls = root.issue("DNS:localhost").shown(root.as_ca()), .login = cql::credentials{"ada", "secret"}}};
    std::vector<std::future<void>> vault;
    auto config =
        cluster.config().runtime(test::config().values().runtime).timeout(2min).connect_timeout(1min);
    config.contact_points({"localhost:" + std::to_string(cluster.endpoint(0).port)})
        .credentials([&](cql::reply_to<cql::credentials> reply) {
            vault.push_back(
                std::async(std::launch::async, std::move(reply), cql::credentials{"ada", "secret"}));
        });
    check_error(failure_of(cql::connect(config.tls({.ca = root.as_ca()}))), cql::errc::tls_failed,
                {"client certificate"});

    const cql::session secure = cql::connect(config.tls(root.issue("DNS:client").shown(root.as_ca()))).get();
    std::vector<cql::future<cql::result>> echoes(8);
    const auto value = [](std::size_t number) {
        return std::string(400'000 * number, static_cast<char>('a' + number));
    };
    for (std::size_t i = 0; i < echoes.size(); ++i)
        echoes[i] = secure.execute("SELECT (text) ? FROM system.local", value(i));
    for (std::size_t i = 0; i < echoes.size(); ++i) CHECK((echoes[i].get().one<std::string>() == value(i)));
    secure.close().get();
}
