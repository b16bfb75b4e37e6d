// Creates a table, writes to it concurrently, pages the rows back and prints a trace.
//
//   demo                          on a three-node reference cluster inside this process
//   demo cql://127.0.0.1:9042     on that cluster, where it makes and drops a keyspace of its own
#include <algorithm>
#include <chrono>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace {

constexpr int sensors = 10;
constexpr int readings_per_sensor = 1000;

struct reading {
    std::string sensor;
    cql::timestamp taken_at;
    double celsius = 0;
};
BOOST_DESCRIBE_STRUCT(reading, (), (sensor, taken_at, celsius))

void create_table(const cql::session& db, const std::string& keyspace) {
    const std::size_t replicas = std::min<std::size_t>(db.metadata().nodes().size(), 3);
    db.execute("CREATE KEYSPACE " + keyspace + " WITH replication = {'class': 'NetworkTopologyStrategy', " +
               "'replication_factor': " + std::to_string(replicas) + "}")
        .get();
    db.execute("CREATE TABLE " + keyspace +
               ".readings (sensor text, taken_at timestamp, celsius double, PRIMARY KEY (sensor, taken_at))")
        .get();
    std::cout << "Created " << keyspace << ".readings\n";
}

void write_concurrently(const cql::session& db, const std::string& keyspace) {
    const cql::prepared insert =
        db.prepare("INSERT INTO " + keyspace + ".readings (sensor, taken_at, celsius) VALUES (?, ?, ?)")
            .get();
    const auto start = std::chrono::system_clock::now();

    std::vector<cql::future<cql::result>> writes;
    for (int sensor = 0; sensor < sensors; ++sensor) {
        for (int second = 0; second < readings_per_sensor; ++second) {
            const double celsius = 15 + sensor + second % 10 / 10.0;
            writes.push_back(db.execute(insert.bind("sensor-" + std::to_string(sensor),
                                                    start - std::chrono::seconds{second}, celsius)));
        }
    }
    for (const auto& outcome : cql::when_all(writes).get()) outcome.value();  // Throws if one failed.

    const auto took =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now() - start);
    std::cout << "Wrote " << writes.size() << " rows, all at once, in " << took.count() << " ms\n";
}

/// Returns how many rows there were.
int read_all_pages(const cql::session& db, const std::string& keyspace) {
    const cql::statement everything{"SELECT sensor, taken_at, celsius FROM " + keyspace + ".readings"};
    int count = 0;
    reading warmest;
    for (const reading& each : db.query<reading>(cql::statement{everything}.page_size(500))) {
        ++count;
        if (each.celsius > warmest.celsius) warmest = each;
    }
    std::cout << "Read " << count << " rows back in pages of 500; the warmest is " << warmest.celsius
              << " at " << warmest.sensor << "\n\n";
    return count;
}

void print_trace(const cql::session& db, const std::string& keyspace) {
    const cql::statement latest{"SELECT celsius FROM " + keyspace + ".readings WHERE sensor = ? LIMIT 1",
                                "sensor-3"};
    const cql::result answer = db.execute(cql::statement{latest}.traced()).get();
    std::cout << db.fetch_trace(answer.info()).get();
}

}  // namespace

int main(int argc, char** argv) try {
    std::optional<cql::testing::cluster> embedded;
    const cql::session db =
        cql::connect(argc > 1 ? cql::config{argv[1]} : embedded.emplace(3).config()).get();
    std::cout << "Connected to \"" << db.metadata().cluster_name() << "\":";
    for (const cql::node& node : db.metadata().nodes()) std::cout << ' ' << node.endpoint;
    std::cout << '\n';

    // A name of its own, so that it can drop nothing of anyone else's.
    const std::string keyspace = "cqlpp_demo_" + to_string(cql::uuid::random()).substr(0, 8);
    create_table(db, keyspace);
    write_concurrently(db, keyspace);
    const int rows = read_all_pages(db, keyspace);
    print_trace(db, keyspace);

    db.execute("DROP KEYSPACE " + keyspace).get();
    db.close().get();
    return rows == sensors * readings_per_sensor ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << "demo: " << failure.what() << '\n';
    return 1;
}
