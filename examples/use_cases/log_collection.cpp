// Log collection. Each event goes to three tables: its compressed text into a bucket of one service and
// minute, a count for that minute, and, if it is an error, a list of the day's errors over all services.
#include <chrono>

#include <lz4.h>

#include <cql/bulk.hpp>
#include <cql/combine.hpp>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;
using instant = std::chrono::sys_time<std::chrono::milliseconds>;

constexpr std::chrono::sys_days today = std::chrono::year{2024} / 3 / 1;

struct event {
    std::string service;
    instant at;
    std::int64_t id = 0;
    std::string level;
    std::string text;
};

struct stored_event {
    std::int64_t id = 0;
    std::int32_t size = 0;
    cql::blob body;
};
BOOST_DESCRIBE_STRUCT(stored_event, (), (id, size, body))

cql::blob compress(const std::string& text) {
    const int size = static_cast<int>(text.size());
    cql::blob packed(LZ4_compressBound(size));
    packed.resize(LZ4_compress_default(text.data(), reinterpret_cast<char*>(packed.data()), size,
                                       static_cast<int>(packed.size())));
    return packed;
}

std::string decompress(const stored_event& stored) {
    std::string text(stored.size, '\0');
    const int size = LZ4_decompress_safe(reinterpret_cast<const char*>(stored.body.data()), text.data(),
                                         static_cast<int>(stored.body.size()), stored.size);
    if (size != stored.size) throw std::runtime_error{"a stored event is damaged"};
    return text;
}

/// Four a second, from two services in turn. Every tenth is an error with a long trace.
event make_event(std::int64_t id) {
    event made{id % 2 == 0 ? "cart" : "search", today + id * 250ms, id, id % 10 == 0 ? "error" : "info",
               "request " + std::to_string(id)};
    for (int frame = 0; made.level == "error" && frame < 40; ++frame)
        made.text += "\n  at handler::dispatch()";
    return made;
}

void create_tables(const cql::session& db) {
    db.execute(
          "CREATE TABLE events (service text, minute timestamp, id bigint, size int, body blob, "
          "PRIMARY KEY ((service, minute), id)) WITH default_time_to_live = 604800")
        .get();
    db.execute(
          "CREATE TABLE counts (service text, minute timestamp, level text, n counter, "
          "PRIMARY KEY (service, minute, level))")
        .get();
    db.execute(
          "CREATE TABLE errors (day timestamp, at timestamp, id bigint, service text, PRIMARY KEY (day, at, "
          "id)) "
          "WITH CLUSTERING ORDER BY (at DESC, id DESC)")
        .get();
}

void collect(const cql::session& db, std::int64_t events) {
    // An insert can be sent again when its fate is unknown. A count cannot, and would be reported instead.
    const cql::prepared store =
        db.prepare("INSERT INTO events (service, minute, id, size, body) VALUES (?, ?, ?, ?, ?)")
            .get()
            .idempotent();
    const cql::prepared list =
        db.prepare("INSERT INTO errors (day, at, id, service) VALUES (?, ?, ?, ?)").get().idempotent();
    const cql::prepared count =
        db.prepare("UPDATE counts SET n = n + 1 WHERE service = ? AND minute = ? AND level = ?").get();

    cql::bulk_writer writer{db, {.rows_per_batch = 16}};
    for (std::int64_t id = 0; id < events; ++id) {
        const event e = make_event(id);
        const instant bucket = std::chrono::floor<std::chrono::minutes>(e.at);
        writer.add(store.bind(e.service, bucket, id, e.text.size(), compress(e.text)), id).get();
        writer.add(count.bind(e.service, bucket, e.level), id).get();
        if (e.level == "error") writer.add(list.bind(instant{today}, e.at, id, e.service), id).get();
    }
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    for (const cql::bulk_failure& each : failures)
        std::cerr << "event " << each.tag << ": " << each.error << '\n';
    example::check(failures.empty(), "every write was stored");
}

void log_collection(const cql::session& db) {
    create_tables(db);
    collect(db, 720);

    // A span of time is several buckets, which are read side by side and given in order.
    const std::vector<std::pair<std::string, instant>> buckets{{"cart", today + 1min},
                                                               {"cart", today + 2min}};
    const cql::prepared read =
        db.prepare("SELECT id, size, body FROM events WHERE service = ? AND minute = ?").get();
    std::int64_t next_id = 240;
    std::size_t raw = 0;
    std::size_t packed = 0;
    for (const stored_event& each : cql::query_each<stored_event>(db, read, buckets)) {
        if (decompress(each) == make_event(next_id).text) next_id += 2;
        raw += each.size;
        packed += each.body.size();
    }
    example::check(next_id == 720, "two minutes of one service read back whole and in order");
    example::check(3 * packed < raw, "they take less than a third of their size");

    const cql::result errors =
        db.execute("SELECT n FROM counts WHERE service = 'cart' AND minute = ? AND level = 'error'",
                   instant{today + 1min})
            .get();
    example::check(errors.one<std::int64_t>() == 24, "the cart had 24 errors in the second minute");
    const cql::result latest =
        db.execute("SELECT id FROM errors WHERE day = ? LIMIT 1", instant{today}).get();
    example::check(latest.one<std::int64_t>() == 710, "the day's latest error comes first");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, log_collection); }
