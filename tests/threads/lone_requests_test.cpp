// A thread that makes one request after another, and so comes to run the loop itself.
#include <atomic>
#include <future>
#include <thread>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/failures.hpp"

using namespace std::chrono_literals;

namespace {

constexpr std::string_view lone_query = "SELECT key FROM system.local";

/// Notes which thread ran the loop when its request ended.
class thread_spy final : public cql::request_watcher {
public:
    explicit thread_spy(std::atomic<std::thread::id>& seen) : seen_{seen} {}
    void on_attempt(const cql::finished_attempt&) override { seen_ = std::this_thread::get_id(); }
    void on_end(const cql::expected<cql::result>&, bool) override {}

private:
    std::atomic<std::thread::id>& seen_;
};

struct lone_caller {
    explicit lone_caller(std::chrono::nanoseconds busy_poll = 0s)
        : db{cql::connect(cluster.config().busy_poll(busy_poll).observer([this](const cql::request_summary&) {
                 return std::make_unique<thread_spy>(loop_thread);
             })).get()} {}

    /// A busy machine can interrupt any one run of requests, so there are many chances.
    void borrow_the_loop() {
        loop_thread = std::thread::id{};
        for (int i = 0; i < 100'000 && loop_thread != std::this_thread::get_id(); ++i)
            db.execute(lone_query).get();
        REQUIRE(loop_thread == std::this_thread::get_id());
    }

    cql::testing::cluster cluster{1};
    std::atomic<std::thread::id> loop_thread;
    cql::session db;
};

}  // namespace

TEST_CASE("a loop that a blocking caller has run goes on without it") {
    lone_caller caller{GENERATE(0ms, 1ms)};
    const cql::session& db = caller.db;

    caller.borrow_the_loop();
    std::promise<std::thread::id> called_on;
    db.execute(lone_query).then([&](const cql::expected<cql::result>&) {
        called_on.set_value(std::this_thread::get_id());
    });
    CHECK(called_on.get_future().get() != std::this_thread::get_id());

    caller.borrow_the_loop();
    auto polled = db.execute(lone_query);
    while (!polled.ready()) std::this_thread::yield();
    CHECK(polled.get().one<std::string>() == "local");
    CHECK(caller.loop_thread != std::this_thread::get_id());

    caller.borrow_the_loop();
    std::promise<void> told;
    std::once_flag once;
    const cql::subscription listening =
        db.on_event([&](const cql::event&) { std::call_once(once, [&] { told.set_value(); }); });
    cql::connect(caller.cluster.config())
        .get()
        .execute("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
        .get();
    told.get_future().get();

    caller.borrow_the_loop();
    db.close().get();
    test::check_error(test::failure_of(db.execute(lone_query)), cql::errc::closed);
}

TEST_CASE("a loop that is busy with callbacks stays with its own thread") {
    lone_caller caller;
    std::atomic<bool> going = true;
    std::promise<void> ended;
    const std::function<void(const cql::expected<void>&)> again = [&](const cql::expected<void>&) {
        going ? caller.db.capacity().then(std::cref(again)) : ended.set_value();
    };
    again({});
    int borrowed = 0;
    for (int i = 0; i < 200; ++i) {
        caller.db.execute(lone_query).get();
        if (caller.loop_thread == std::this_thread::get_id()) ++borrowed;
    }
    going = false;
    ended.get_future().get();
    CHECK(borrowed == 0);
}

TEST_CASE("a request that a blocking caller has sent times out, and is cancelled, as any other") {
    lone_caller caller;
    caller.cluster.add_fault({{.text_contains = "AS never"}, cql::testing::drop_reply{}});
    cql::statement unanswered{"SELECT key AS never FROM system.local"};
    for (const auto limit : {1ms, 30ms}) {
        caller.borrow_the_loop();
        test::check_error(test::failure_of(caller.db.execute(unanswered.timeout(limit))), cql::errc::timeout);
    }

    caller.borrow_the_loop();
    auto pending = caller.db.execute(unanswered.timeout(1h));
    CHECK_FALSE(pending.wait_for(1ms));
    pending.cancel();
    test::check_error(test::failure_of(std::move(pending)), cql::errc::cancelled);
}

TEST_CASE("blocking callers that come and go each get their own answers, also while the session closes") {
    const cql::testing::cluster cluster{1};
    const cql::session db = cql::connect(cluster.config().io_threads(GENERATE(1U, 2U))).get();
    std::atomic<int> wrong = 0;
    const auto ask = [&](const std::string& name, int times) {
        for (int i = 0; i < times; ++i) {
            const auto answer = db.execute("SELECT key AS " + name + " FROM system.local").try_get();
            if (!answer && answer.error().code() == cql::errc::closed) return;
            if (!answer || answer->columns().front().name != name) ++wrong;
        }
    };
    std::jthread steady{ask, "steady", 1'000'000};
    for (int visit = 0; visit < 60; ++visit) {
        std::this_thread::sleep_for(visit * 100us);  // Varies what the visitor interrupts.
        ask("visitor", 1 + visit % 20);
    }
    db.close().get();
    steady.join();
    CHECK(wrong == 0);
}

TEST_CASE("busy polling is refused where it would have no effect") {
    const cql::testing::cluster simulated{{.simulation_seed = 1}};
    test::check_error(test::failure_of(cql::connect(simulated.config().busy_poll(1s))), cql::errc::bad_config,
                      {"busy_poll", "runtime"});
    test::check_error(test::failure_of(cql::connect(cql::config{}.busy_poll(-1s))), cql::errc::bad_config,
                      {"busy_poll"});
}
