// Mixed load and faults on real sockets, for CQLPP_SOAK_MINUTES or else a few rounds.
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include <malloc.h>
#include <spdlog/logger.h>

#include <cql/bulk.hpp>
#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/catch.hpp"

using namespace std::chrono_literals;

namespace {

constexpr int keys = 2000;
constexpr const char* schema =
    "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};"
    "CREATE TABLE ks.t (k int PRIMARY KEY, v int); CREATE TABLE ks.large (k int PRIMARY KEY, v blob)";

/// What the process holds, the cluster included.
struct level {
    static level now() {
        const auto entries = [](const char* folder) {
            return std::distance(std::filesystem::directory_iterator{folder}, {});
        };
        const struct mallinfo2 heap = mallinfo2();
        level found{.heap_kib = (heap.uordblks + heap.hblkhd) / 1024,
                    .descriptors = entries("/proc/self/fd"),
                    .threads = entries("/proc/self/task")};
        std::ifstream status{"/proc/self/status"};
        for (std::string word; status >> word;) {
            if (word == "VmRSS:") status >> found.resident_kib;
        }
        return found;
    }

    std::size_t heap_kib = 0;
    std::size_t resident_kib = 0;
    std::ptrdiff_t descriptors = 0;
    std::ptrdiff_t threads = 0;
};

/// Each row's value is its key, so that any answer can be checked.
class mixed_load {
public:
    explicit mixed_load(const cql::config& config) : config_{config}, db_{cql::connect(config).get()} {}

    /// Runs every kind of work, each on a thread, while `meanwhile` does.
    void run(const std::function<void()>& meanwhile) {
        std::vector<std::jthread> threads;
        for (const auto work :
             {&mixed_load::block, &mixed_load::pipeline, &mixed_load::move_much, &mixed_load::visit})
            threads.emplace_back([this, work](const std::stop_token& stop) { repeat(work, stop); });
        meanwhile();
    }

    std::atomic<std::uint64_t> done = 0;
    std::atomic<std::uint64_t> failed = 0;
    std::atomic<std::uint64_t> wrong = 0;

private:
    void repeat(void (mixed_load::*work)(), const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
            try {
                (this->*work)();
            } catch (const cql::error&) {
                ++failed;
            }
        }
    }

    int next_key() { return static_cast<int>(turn_++ % keys); }
    static cql::future<cql::result> read(const cql::session& db, int key) {
        return db.execute("SELECT v FROM ks.t WHERE k = ?", key);
    }
    void check(const cql::result& answer, int key) {
        ++(answer.maybe_one<int>().value_or(key) == key ? done : wrong);
    }

    void block() {
        const int key = next_key();
        db_.execute("INSERT INTO ks.t (k, v) VALUES (?, ?)", key, key).get();
        check(read(db_, key).get(), key);
    }

    void pipeline() {
        std::vector<std::pair<int, cql::future<cql::result>>> window(64);
        for (auto& [key, answer] : window) answer = read(db_, key = next_key());
        window.back().second.cancel();
        for (auto& [key, answer] : window) check(answer.get(), key);
    }

    void move_much() {
        cql::bulk_writer writer{db_, {.retry_for = 1s}};
        for (int i = 0; i < 50; ++i) {
            const int key = next_key();
            writer.add(cql::statement{"INSERT INTO ks.t (k, v) VALUES (?, ?)", key, key}.idempotent()).get();
        }
        failed += writer.flush().get().size();
        for (const auto& [k, v] :
             db_.query<std::pair<int, int>>(cql::statement{"SELECT k, v FROM ks.t LIMIT 300"}.page_size(100)))
            ++(k == v ? done : wrong);
        const cql::blob large(300'000, std::byte{7});
        db_.execute("INSERT INTO ks.large (k, v) VALUES (?, ?)", 0, large).get();
        ++(db_.execute("SELECT v FROM ks.large WHERE k = ?", 0).get().one<cql::blob>() == large ? done
                                                                                                : wrong);
    }

    /// A session that comes, runs its loop itself, and goes.
    void visit() {
        const cql::session own = cql::connect(cql::config{config_}.io_threads(1).schema_keyspaces({})).get();
        for (int i = 0; i < 30; ++i) {
            const int key = next_key();
            check(read(own, key).get(), key);
        }
        own.close().get();
    }

    cql::config config_;
    cql::session db_;
    std::atomic<std::uint64_t> turn_ = 0;
};

/// Each of five kinds in turn, for half a second.
void harm(cql::testing::cluster& cluster, std::size_t round) {
    namespace faults = cql::testing;
    const std::size_t node = round % cluster.size();
    const auto hit = [&](faults::fault_action action) {
        cluster.add_fault(
            {{.node = node, .kind = faults::request_kind::execute, .times = 20}, std::move(action)});
    };
    switch (round % 5) {
        case 0: cluster.stop(node); break;
        case 1: hit(faults::drop_reply{}); break;
        case 2: hit(faults::close_connection{}); break;
        case 3: hit(faults::corrupt_reply{.offset = round}); break;
        default: hit(faults::stop_reading{}); cluster.forget_prepared(node);
    }
    std::this_thread::sleep_for(500ms);
    cluster.clear_faults();
    cluster.release_held();
    cluster.start(node);
}

}  // namespace

TEST_CASE("memory, sockets and threads stay level under mixed load and faults") {
    const char* const minutes =
        std::getenv("CQLPP_SOAK_MINUTES");  // NOLINT(concurrency-mt-unsafe): no thread yet
    const std::chrono::seconds stage_time = minutes ? std::stoi(minutes) * 6s : 0s;
    cql::testing::cluster cluster{
        {.nodes = std::vector<cql::testing::node_options>(3), .init_script = schema}};
    mixed_load load{cluster.config()
                        .io_threads(2)
                        .timeout(300ms)
                        .reconnection(cql::constant_reconnection(50ms))
                        .logger(std::make_shared<spdlog::logger>("nowhere"))};

    // The cluster is whole, and idle, between the ten stages.
    std::vector<level> levels;
    for (std::size_t round = 0; levels.size() < 10;) {
        load.run([&, end = std::chrono::steady_clock::now() + stage_time] {
            do harm(cluster, round++);
            while (std::chrono::steady_clock::now() < end);
        });
        std::this_thread::sleep_for(minutes ? 3s : 0s);
        const level& last = levels.emplace_back(level::now());
        std::cout << round << " faults, " << load.done << " answers checked, " << load.failed
                  << " failures; heap " << last.heap_kib << " KiB, resident " << last.resident_kib << " KiB, "
                  << last.descriptors << " descriptors, " << last.threads << " threads\n"
                  << std::flush;
    }
    CHECK(load.wrong == 0);
    CHECK(load.done > 0);
    if (!minutes) return;  // So short a run is still filling its caches.

    const auto most = [&](std::size_t from, auto field) {
        return std::ranges::max(std::span{levels}.subspan(from, 4), {}, field).*field;
    };
    CHECK(most(6, &level::heap_kib) <= most(1, &level::heap_kib) * 11 / 10);
    CHECK(most(6, &level::descriptors) <= most(1, &level::descriptors));
    CHECK(most(6, &level::threads) <= most(1, &level::threads));
}
