// The process's memory while it submits ten times as many requests as the cluster answers.
#include <cstdio>
#include <fstream>
#include <thread>

#include <unistd.h>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

using namespace std::chrono_literals;

namespace {

double resident_mebibytes() {
    double pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

}  // namespace

int main() try {
    cql::testing::cluster cluster{
        {.init_script =
             "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};"
             "CREATE TABLE ks.t (k int PRIMARY KEY, v text)"}};
    // 2,048 streams of 200 ms each: about 10,000 answers a second.
    cluster.add_fault({{.kind = cql::testing::request_kind::execute}, cql::testing::delay{200ms}});
    const cql::session db = cql::connect(cluster.config()).get();
    const cql::prepared insert = db.prepare("INSERT INTO ks.t (k, v) VALUES (?, ?)").get();
    const std::string value(200, 'x');

    std::printf("\n| Seconds | Submitted | Answered | Queued | Resident MiB |\n|--:|--:|--:|--:|--:|\n");
    const auto start = std::chrono::steady_clock::now();
    for (int tick = 1; tick <= 3000; ++tick) {
        for (int key = 0; key < 1000; ++key)
            db.execute(insert.bind(key, value)).then([](const cql::expected<cql::result>&) {});
        std::this_thread::sleep_until(start + tick * 10ms);
        if (tick != 100 && tick % 500 != 0) continue;
        const cql::metrics counts = db.metrics();
        std::printf("| %ld | %d | %lu | %lu | %.0f |\n", (std::chrono::steady_clock::now() - start) / 1s,
                    tick * 1000, counts.latency.count(), counts.queued, resident_mebibytes());
    }
    db.close(0s).get();
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
