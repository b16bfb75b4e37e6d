// Many threads against one session, for ThreadSanitizer to watch.
#include <atomic>
#include <future>
#include <random>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/captured_log.hpp"
#include "support/failures.hpp"

using namespace std::chrono_literals;

namespace {

constexpr int keys = 16;
constexpr std::string_view select_text = "SELECT k FROM ks.t WHERE k = ?";

/// Catch2's assertions are not for other threads, so they count here.
struct totals {
    std::atomic<int> started = 0;
    std::atomic<int> ended = 0;
    std::atomic<int> answered = 0;
    std::atomic<int> cancelled = 0;
    std::atomic<int> wrong = 0;

    void end(const cql::error& failure) {
        if (failure.code() == cql::errc::cancelled) {
            ++cancelled;
        } else if (failure.code() != cql::errc::closed && failure.code() != cql::errc::overloaded) {
            ++wrong;
        }
        ++ended;
    }
    void end(const cql::expected<cql::result>& answer, int key) {
        if (!answer) return end(answer.error());
        ++(answer->one<int>() == key ? answered : wrong);
        ++ended;
    }
    void end(const cql::expected<void>& outcome) {
        outcome ? static_cast<void>(++ended) : end(outcome.error());
    }
};

cql::future<cql::result> read_thrice(cql::session db, int key) {
    co_await db.execute(select_text, key);
    co_await db.capacity();
    co_await db.execute(select_text, key);
    co_return co_await db.execute(select_text, key);
}

void act_once(const cql::session& db, std::mt19937& chance, totals& counts) {
    const int key = static_cast<int>(chance() % keys);
    const auto maybe_cancel = [&](auto pending) {
        if (chance() % 2 == 0) static_cast<void>(pending.wait_for(chance() % 300 * 1us));
        if (chance() % 2 == 0) pending.cancel();
        return pending;
    };
    ++counts.started;
    switch (chance() % 6) {
        case 0: return counts.end(maybe_cancel(db.execute(select_text, key)).try_get(), key);
        case 1: return counts.end(maybe_cancel(read_thrice(db, key)).try_get(), key);
        case 2: {
            std::array both{db.execute(select_text, key), read_thrice(db, key)};
            return counts.end(maybe_cancel(cql::when_all(both)).get().back(), key);
        }
        case 3: {
            auto rows = db.query<int>(cql::statement{"SELECT k FROM ks.t"}.page_size(5));
            return counts.end(maybe_cancel(rows.for_each([](int) {})).try_get());
        }
        case 4: {
            const cql::subscription passing = db.on_event([](const cql::event&) {});
            if (db.metrics().nodes.size() > db.metadata().nodes().size()) ++counts.wrong;
            return counts.end(maybe_cancel(db.ready()).try_get());
        }
        default:
            maybe_cancel(db.execute(select_text, key)).then([&counts, key](const auto& answer) {
                counts.end(answer, key);
            });
    }
}

}  // namespace

TEST_CASE("threads submit, cancel and close at once, and each request ends once") {
    std::string script =
        "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2};"
        "CREATE TABLE ks.t (k int PRIMARY KEY);";
    for (int key = 0; key < keys; ++key)
        script += "INSERT INTO ks.t (k) VALUES (" + std::to_string(key) + ");";
    cql::testing::cluster cluster{{.nodes = {{}, {}}, .init_script = script}};
    const test::captured_log log;
    totals counts;

    for (unsigned round = 0; round < 12; ++round) {
        auto config = cluster.config()
                          .logger(log.logger())
                          .io_threads(1 + round % 3)
                          .request_budget(8000)
                          .timeout(5min);
        config.connect_timeout(1min)
            .speculation(cql::constant_speculation(200us))
            .connect_in_background(round % 4 == 3);
        const cql::session db = cql::connect(config).get();
        std::array<std::future<void>, 8> threads;
        for (unsigned thread = 0; thread < threads.size(); ++thread) {
            threads.at(thread) = std::async(std::launch::async, [&, thread] {
                std::mt19937 chance{8 * round + thread};
                for (int step = 0; step < 150; ++step) {
                    act_once(db, chance, counts);
                    if (thread < 2 && step == 120) db.close(round % 2 * 1s).get();
                }
            });
        }
        cluster.send_event(cql::testing::node_event::up, cluster.endpoint(0));
        cluster.forget_prepared(round % 2);
        for (auto& each : threads) each.get();
        CHECK(counts.ended == counts.started);
    }
    CHECK(counts.wrong == 0);
    CHECK(counts.answered > 1000);
    CHECK(counts.cancelled > 500);
}

TEST_CASE("a large ring is worked out on another thread, while requests go on and until the session closes") {
    cql::testing::cluster cluster{{.nodes = {{.token_count = 4200}}}};
    const cql::session db = cql::connect(cluster.config().timeout(5min).connect_timeout(1min)).get();
    cluster.join();
    while (db.metadata().nodes().size() == 1)
        db.execute("SELECT keyspace_name FROM system_schema.keyspaces").get();
    cluster.join();
    db.execute("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}")
        .cancel();
    CHECK(db.close(70ms).try_get());
}
