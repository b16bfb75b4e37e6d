// Ingest from a queue. Messages of 1 KB go under a time bucket and a shard, so that no partition grows
// without end and no node takes all of the present. Offsets are committed by the watermark, so a consumer
// that dies loses nothing. A bucket is read back by merging its shards.
#include <cql/bulk.hpp>
#include <cql/combine.hpp>

#include "example.hpp"

namespace {

constexpr int shards = 4;
constexpr std::int64_t messages_per_bucket = 1000;

struct message {
    std::int64_t position = 0;
    std::string body;
};
BOOST_DESCRIBE_STRUCT(message, (), (position, body))

/// Stands in for one partition of a queue such as Kafka, which gets a message each millisecond.
struct message_queue {
    static message at(std::int64_t offset) {
        std::string body = "message " + std::to_string(offset);
        body.resize(1024, '.');
        return {offset, body};
    }

    std::int64_t end = 3000;
    std::int64_t committed = 0;  ///< Where a new consumer starts.
};

/// Consumes from the committed offset on. With `dies_at`, it stops there without a last commit.
void consume(const cql::session& db, message_queue& queue, std::optional<std::int64_t> dies_at = {}) {
    // The key comes from the message alone, so one that is delivered twice is stored once.
    const cql::prepared insert =
        db.prepare("INSERT INTO messages (second, shard, position, body) VALUES (?, ?, ?, ?)")
            .get()
            .idempotent();
    cql::bulk_writer writer{db, {.max_concurrency = 256}};  // Also limits how much a crash makes it repeat.
    const auto commit = [&] {
        if (const std::optional<cql::bulk_tag> stored = writer.watermark()) queue.committed = *stored + 1;
    };

    for (std::int64_t offset = queue.committed; offset < queue.end; ++offset) {
        if (offset == dies_at) return;
        const message next = message_queue::at(offset);
        writer.add(insert.bind(offset / messages_per_bucket, offset % shards, offset, next.body), offset)
            .get();
        if (offset % 100 == 0) commit();
    }
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    commit();  // Safe even now: the watermark never passes a failure.
    if (!failures.empty()) failures.front().error.raise();
}

/// The messages of one second, in the order of the queue.
cql::combined<message> read_second(const cql::session& db, std::int64_t second) {
    std::vector<cql::stream<message>> each_shard;
    each_shard.reserve(shards);
    for (int shard = 0; shard < shards; ++shard) {
        const cql::statement select{"SELECT position, body FROM messages WHERE second = ? AND shard = ?",
                                    second, shard};
        each_shard.push_back(db.query<message>(cql::statement{select}.page_size(100)));
    }
    return cql::merge(std::move(each_shard), std::less{}, &message::position);
}

void message_ingest(const cql::session& db) {
    db.execute(
          "CREATE TABLE messages (second bigint, shard int, position bigint, body text, "
          "PRIMARY KEY ((second, shard), position))")
        .get();

    message_queue queue;
    consume(db, queue, 2050);
    std::cout << "the first consumer died at offset 2050, with " << queue.committed << " committed\n";
    consume(db, queue);
    example::check(queue.committed == queue.end, "the second consumer committed the rest");

    std::int64_t expected = 0;
    bool in_order = true;
    for (std::int64_t second = 0; second < queue.end / messages_per_bucket; ++second) {
        for (const message& each : read_second(db, second))
            in_order = in_order && each.body == message_queue::at(expected++).body;
    }
    example::check(in_order && expected == queue.end, "every message reads back once, in order");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, message_ingest); }
