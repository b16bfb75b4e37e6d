#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <set>
#include <thread>

#include "chaos/real_cluster.hpp"

using namespace chaos;

namespace {

constexpr int scanned_rows = 3000;

/// However slow the answers: a hundred writes a second, each then read back, and ten increments. A
/// coordinator passes some increments to a frozen node and waits, so more of those would take all its
/// threads.
class steady_load {
public:
    explicit steady_load(const cql::session& db) : db_{db} {}

    /// Runs `harm`, and checks that no idempotent request failed meanwhile.
    void survive(const std::string& name, const std::function<void()>& harm) {
        const cql::metrics before = db_.metrics();
        {
            const std::jthread pacer{[this](const std::stop_token& stop) { pace(stop); }};
            std::this_thread::sleep_for(1s);
            harm();
        }
        std::size_t failed = 0;
        for (const cql::expected<void>& each : cql::when_all(std::exchange(pending_, {})).get()) {
            if (!each && ++failed <= 5) FAIL_CHECK(name << ": " << each.error());
        }
        const cql::metrics after = db_.metrics();
        const cql::latency_histogram latency = after.latency.since(before.latency);
        std::cout << name << ": " << after.requests - before.requests << " requests, " << failed
                  << " idempotent ones failed, " << after.retries - before.retries << " retries, "
                  << after.speculations - before.speculations << " speculative attempts, p99 "
                  << latency.percentile(99) / 1ms << " ms, slowest " << latency.percentile(100) / 1ms
                  << " ms\n";
    }

    void check_what_is_stored() const {
        std::set<int> stored;
        for (const int key : db_.query<int>("SELECT k FROM chaos.written")) stored.insert(key);
        CHECK(std::ranges::includes(stored, acknowledged_));

        const auto count =
            db_.execute(cql::statement{"SELECT n FROM chaos.counts"}.consistency(cql::consistency::all))
                .get()
                .one<std::int64_t>();
        std::cout << acknowledged_.size() << " writes acknowledged; the counter is " << count << " after "
                  << next_key_ / 10 << " increments, of which " << counted_ << " were acknowledged\n";
        CHECK(count >= counted_);
        CHECK(count <= next_key_ / 10 - not_counted_);
    }

private:
    void pace(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            pending_.push_back(write_and_read(next_key_++));
            if (next_key_ % 10 == 0) pending_.push_back(increment());
            std::this_thread::sleep_for(10ms);
        }
    }

    cql::future<void> write_and_read(int key) {
        cql::statement insert{"INSERT INTO chaos.written (k, v) VALUES (?, ?)", key, -key};
        insert.idempotent();
        co_await db_.execute(insert);
        {
            const std::lock_guard lock{mutex_};
            acknowledged_.insert(key);
        }
        const cql::result found = co_await db_.execute("SELECT v FROM chaos.written WHERE k = ?", key);
        if (found.one<int>() != -key) throw std::logic_error{"read back another value"};
    }

    cql::future<void> increment() {
        try {
            co_await db_.execute("UPDATE chaos.counts SET n = n + 1 WHERE k = ?", 1);
            ++counted_;
        } catch (const cql::error& failure) {
            if (failure.outcome() == cql::outcome::not_executed) ++not_counted_;
        }
    }

    cql::session db_;
    std::vector<cql::future<void>> pending_;
    int next_key_ = 0;
    std::atomic<int> counted_ = 0;
    std::atomic<int> not_counted_ = 0;
    std::mutex mutex_;
    std::set<int> acknowledged_;
};

/// Until each node can reach all three, as an operator would wait before the next step.
void await_health(const cql::session& db) {
    const auto give_up = std::chrono::steady_clock::now() + 2min;
    for (const cql::node& each : db.metadata().nodes()) {
        const auto probe = cql::statement{"SELECT k FROM chaos.scanned WHERE k = 0"}
                               .consistency(cql::consistency::all)
                               .route_to(each);
        while (!db.execute(probe).try_get()) {
            REQUIRE(std::chrono::steady_clock::now() < give_up);
            std::this_thread::sleep_for(200ms);
        }
    }
}

/// Returns the node that it killed.
int scan_and_kill_coordinator(const cql::session& db) {
    auto keys = db.query<int>(cql::statement{"SELECT k FROM chaos.scanned"}.page_size(50));
    std::vector<int> seen(scanned_rows);
    int killed = 0;
    for (int pages = 1; const auto page = keys.next_page().get(); ++pages) {
        for (const int key : *page) ++seen.at(key);
        if (pages != 20) continue;
        killed = static_cast<int>(page->info().coordinator.address.bytes().back());
        act(killed, "kill");
    }
    CHECK(std::ranges::count(seen, 1) == scanned_rows);
    return killed;
}

}  // namespace

TEST_CASE("steady load goes on through a rolling restart, a killed node and a frozen one") {
    const cql::session db = connect().with(cql::options{}.consistency(cql::consistency::quorum));
    create_keyspace(db, "chaos", "'class': 'NetworkTopologyStrategy', 'dc1': 3");
    for (const char* const table : {"written (k int PRIMARY KEY, v int)",
                                    "counts (k int PRIMARY KEY, n counter)", "scanned (k int PRIMARY KEY)"})
        db.execute(std::string{"CREATE TABLE chaos."} + table).get();
    for (int key = 0; key < scanned_rows; ++key)
        db.execute("INSERT INTO chaos.scanned (k) VALUES (?)", key).get();

    steady_load load{db};
    load.survive("rolling restart", [&] {
        for (int node = 1; node <= 3; ++node) {
            act(node, "stop");
            act(node, "start");
            await_health(db);
        }
    });
    load.survive("kill -9", [&] {
        const int killed = scan_and_kill_coordinator(db);
        std::this_thread::sleep_for(5s);
        act(killed, "start");
        await_health(db);
    });
    load.survive("frozen for 30 s", [&] {
        act(2, "freeze");
        std::this_thread::sleep_for(30s);
        act(2, "thaw");
        await_health(db);
    });
    load.check_what_is_stored();
}
