// The bulk writer's throughput and memory on a real cluster. run.sh says what each command is for.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <map>
#include <random>

#include <cql/bulk.hpp>
#include <cql/when_all.hpp>

#include "../peak_memory.hpp"

using namespace std::chrono_literals;

namespace {

using stopwatch = std::chrono::steady_clock;

/// Keys repeat, so that flushes and compaction do not fall on one client more than another.
constexpr std::int64_t distinct_keys = 100'000;
constexpr std::size_t untuned = 0;

double seconds_since(stopwatch::time_point start) {
    return std::chrono::duration<double>{stopwatch::now() - start}.count();
}

void finish(cql::bulk_writer& writer) {
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    if (!failures.empty()) failures.front().error.raise();
}

struct effort {
    [[nodiscard]] double rate() const { return rows / seconds; }

    double rows = 0;
    double seconds = 0;
    double cpu_seconds = 0;
};

/// Writes rows of 64 bytes for a while. A failed write throws.
class small_rows {
public:
    explicit small_rows(const cql::session& db)
        : db_{db},
          insert_{db.prepare("INSERT INTO bench_bulk.small (k, v) VALUES (?, ?)").get().idempotent()} {}

    void write(std::size_t concurrency, std::chrono::nanoseconds time, effort& total) {
        const auto start = stopwatch::now();
        const std::clock_t cpu_start = std::clock();
        sent_ = 0;
        until_ = start + time;
        concurrency == untuned ? with_writer() : by_hand(concurrency);
        total.rows += static_cast<double>(sent_);
        total.seconds += seconds_since(start);
        total.cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    }

private:
    [[nodiscard]] cql::statement next_row() { return insert_.bind(sent_++ % distinct_keys, text_); }

    /// A new one each time, so that finding the concurrency is part of the figure.
    void with_writer() {
        cql::bulk_writer writer{db_};
        while (stopwatch::now() < until_) writer.add(next_row()).get();
        finish(writer);
    }

    /// The cheapest way there is: each answer sends the next row, on the loop.
    void by_hand(std::size_t concurrency) {
        std::vector<cql::future<void>> lanes(concurrency);
        std::ranges::generate(lanes, [this] { return lane(); });
        for (const cql::expected<void>& each : cql::when_all(lanes).get()) each.value();
    }
    cql::future<void> lane() {
        while (stopwatch::now() < until_) co_await db_.execute(next_row());
    }

    cql::session db_;
    cql::prepared insert_;
    std::string text_ = std::string(64, 'x');
    std::atomic<std::int64_t> sent_ = 0;
    stopwatch::time_point until_;
};

/// Runs the clients in turn, each time beginning with another, and gives what each did in all.
std::map<std::size_t, effort> take_turns(small_rows& rows, std::vector<std::size_t> clients, int rounds) {
    std::map<std::size_t, effort> totals;
    for (int round = 0; round < rounds; ++round) {
        for (const std::size_t each : clients) rows.write(each, 1s, totals[each]);
        std::ranges::rotate(clients, clients.begin() + 1);
    }
    return totals;
}

/// Finds the best fixed concurrency, and then measures it anew beside the writer: the best of several noisy
/// figures is too high. Prints for both the concurrency, rows a second, and microseconds of CPU for a row.
void compare(const cql::session& db) {
    small_rows rows{db};
    take_turns(rows, {untuned, 256}, 6);  // Warms the server up.
    const auto trial = take_turns(rows, {128, 256, 512, 1024, 2048, 4096, 8192}, 4);
    const auto best =
        std::ranges::max_element(trial, {}, [](const auto& each) { return each.second.rate(); });
    for (const auto& [concurrency, total] : take_turns(rows, {untuned, best->first}, 20))
        std::printf("%zu %.0f %.1f\n", concurrency, total.rate(), 1e6 * total.cpu_seconds / total.rows);
}

/// Prints the messages a second over all, the same in the slowest whole second, and the peak memory.
void ingest(const cql::session& db, std::int64_t messages) {
    constexpr std::int64_t per_bucket = 10'000;
    constexpr std::int64_t shards = 8;
    const cql::prepared insert =
        db.prepare("INSERT INTO bench_bulk.messages (bucket, shard, position, body) VALUES (?, ?, ?, ?)")
            .get()
            .idempotent();
    std::string body(1024, '\0');
    std::ranges::generate(
        body, [random = std::minstd_rand{}]() mutable { return static_cast<char>('!' + random() % 90); });

    cql::bulk_writer writer{db};
    const auto start = stopwatch::now();
    auto lap_start = start;
    cql::bulk_tag lap_mark = 0;
    std::optional<double> slowest;
    for (std::int64_t offset = 0; offset < messages; ++offset) {
        writer.add(insert.bind(offset / per_bucket, offset % shards, offset, body), offset).get();
        if (seconds_since(lap_start) < 1) continue;
        const cql::bulk_tag mark = writer.watermark().value_or(0);
        const double rate = static_cast<double>(mark - lap_mark) / seconds_since(lap_start);
        slowest = std::min(slowest.value_or(rate), rate);
        lap_mark = mark;
        lap_start = stopwatch::now();
    }
    finish(writer);
    const double overall = static_cast<double>(messages) / seconds_since(start);
    std::printf("%.0f %.0f %.1f\n", overall, slowest.value_or(overall),
                static_cast<double>(peak_kib()) / 1024);
}

void create_tables(const cql::session& db) {
    db.execute("DROP KEYSPACE IF EXISTS bench_bulk").get();
    db.execute(
          "CREATE KEYSPACE bench_bulk WITH replication = {'class': 'SimpleStrategy', 'replication_factor': "
          "1}")
        .get();
    db.execute("CREATE TABLE bench_bulk.small (k bigint PRIMARY KEY, v text)").get();
    db.execute(
          "CREATE TABLE bench_bulk.messages (bucket bigint, shard int, position bigint, body text, "
          "PRIMARY KEY ((bucket, shard), position))")
        .get();
}

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words{argv + 1, argv + argc};
    const std::string command = words.size() >= 2 ? words[1] : "";
    if (command == "create") {
        create_tables(cql::connect(words[0]).get());
    } else if (command == "compare") {
        compare(cql::connect(words[0]).get());
    } else if (command == "ingest" && words.size() == 3) {
        ingest(cql::connect(words[0]).get(), std::stoll(words[2]));
    } else if (command == "drop") {
        cql::connect(words[0]).get().execute("DROP KEYSPACE bench_bulk").get();
    } else {
        throw std::invalid_argument{"usage: bench-bulk URL create|compare|ingest MESSAGES|drop"};
    }
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
