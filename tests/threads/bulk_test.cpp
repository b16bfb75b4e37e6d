// Several threads and loops on one bulk writer and one scanner, for ThreadSanitizer to watch.
#include <algorithm>
#include <atomic>
#include <future>

#include <cql/bulk.hpp>
#include <cql/combine.hpp>
#include <cql/testing.hpp>

#include "support/failures.hpp"

namespace {

constexpr int bulk_threads = 3;
constexpr int rows_per_bulk_thread = 1500;

void on_each_bulk_thread(const std::function<void(int)>& work) {
    std::vector<std::future<void>> running;
    running.reserve(bulk_threads);
    for (int number = 0; number < bulk_threads; ++number)
        running.push_back(std::async(std::launch::async, work, number));
    for (std::future<void>& each : running) each.get();
}

}  // namespace

TEST_CASE("threads share a bulk writer and a scanner") {
    const cql::testing::cluster cluster{
        {.init_script =
             "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};"
             "CREATE TABLE ks.t (p int, c int, PRIMARY KEY (p, c))"}};
    const cql::session db = cql::connect(cluster.config().io_threads(2)).get();
    const cql::prepared insert = db.prepare("INSERT INTO ks.t (p, c) VALUES (?, ?)").get();
    constexpr int rows = bulk_threads * rows_per_bulk_thread;
    constexpr int partitions = 20;

    cql::bulk_writer writer{db, {.rows_per_batch = 4, .max_bytes = 100'000}};
    std::atomic<std::size_t> failures = 0;
    on_each_bulk_thread([&](int number) {
        for (int c = number; c < rows; c += bulk_threads) {
            writer.add(insert.bind(c % partitions, c), c).get();
            if (c % 1000 == 0) failures += writer.flush().get().size() + (writer.watermark() ? 0 : 1);
        }
    });
    CHECK(failures + writer.flush().get().size() == 0);

    auto scan = cql::scanner<int>::open(db, "ks", "t", {.columns = {"c"}, .page_size = 20}).get();
    std::vector<std::atomic<int>> seen(rows);
    on_each_bulk_thread([&](int) {
        while (const auto page = scan.next_page().get()) {
            for (const int c : *page) ++seen[c];
            page->done();
            static_cast<void>(scan.checkpoint());
        }
    });
    CHECK(std::ranges::all_of(seen, [](const std::atomic<int>& times) { return times == 1; }));
    CHECK(scan.progress().finished);

    const auto merged = [&] {
        std::vector<cql::stream<int>> streams;
        streams.reserve(partitions);
        for (int p = 0; p < partitions; ++p)
            streams.push_back(
                db.query<int>(cql::statement{"SELECT c FROM ks.t WHERE p = ?", p}.page_size(50)));
        return cql::merge(std::move(streams));
    };
    CHECK(std::ranges::equal(merged(), std::views::iota(0, rows)));
    CHECK(std::ranges::equal(merged().collect().get(), std::views::iota(0, rows)));
    db.close().get();
}
