#include <algorithm>
#include <random>

#include <cql/bulk.hpp>

#include "simulation/world.hpp"

using namespace test;

namespace {

/// A session that sends nothing twice by itself, and the table `ks.wide`.
struct bulk_world : world {
    explicit bulk_world(std::size_t streams = 2048)
        : world{1},
          db{connect(config()
                         .retry(cql::fallthrough_retry())
                         .speculation(cql::no_speculation())
                         .requests_per_connection(streams))} {
        db.execute("CREATE TABLE ks.wide (p int, c int, v int, PRIMARY KEY (p, c))").get();
    }

    [[nodiscard]] cql::prepared prepare(std::string_view text) const { return db.prepare(text).get(); }
    [[nodiscard]] std::int64_t count() const {
        return db.execute("SELECT count(*) FROM ks.wide").get().one<std::int64_t>();
    }
    [[nodiscard]] std::map<int, int> partition(int p) const {
        std::map<int, int> found;
        for (const auto& row : db.query<std::pair<int, int>>("SELECT c, v FROM ks.wide WHERE p = ?", p))
            found.insert(row);
        return found;
    }

    cql::session db;
};

constexpr std::string_view wide_insert = "INSERT INTO ks.wide (p, c, v) VALUES (?, ?, ?)";

cql::statement wide_row(int p) { return cql::statement{wide_insert, p, 0, 0}; }

std::vector<cql::bulk_tag> tags_of(const std::vector<cql::bulk_failure>& failures) {
    std::vector<cql::bulk_tag> tags(failures.size());
    std::ranges::transform(failures, tags.begin(), &cql::bulk_failure::tag);
    return tags;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the coroutine outlives its caller's handle
cql::future<std::size_t> bulk_load_on_loop(cql::session db, int rows) {
    cql::bulk_writer writer{db};
    for (int p = 0; p < rows; ++p) co_await writer.add(wide_row(p), p);
    const std::vector<cql::bulk_failure> failures = co_await writer.flush();
    co_return failures.size();
}

}  // namespace

TEST_CASE("a session's timer runs in virtual time, and ends with a cancellation or the session") {
    bulk_world w;
    const auto start = w.db.now();
    CHECK(start == w.cluster.now());
    w.db.after(3s).get();
    CHECK(w.db.now() - start == 3s);

    cql::future<void> cancelled = w.db.after(10min);
    cancelled.cancel();
    check_error(failure_of(std::move(cancelled)), cql::errc::cancelled);
    cql::future<void> endless = w.db.after(std::chrono::nanoseconds::max());
    w.db.close().get();
    check_error(failure_of(std::move(endless)), cql::errc::closed);
    check_error(failure_of(w.db.after(0s)), cql::errc::closed);
    CHECK(w.db.now() - start < 4s);
}

TEST_CASE("a session tells what it would make of a statement") {
    bulk_world w;
    w.db.execute("CREATE TABLE ks.counts (k int PRIMARY KEY, n counter)").get();
    const auto inspect = [&](cql::statement query) { return w.db.inspect(query); };

    const cql::statement row = w.prepare(wide_insert).bind(7, 8, std::nullopt);
    CHECK(row.text() == wide_insert);
    CHECK_FALSE(row.bound_value(2));
    check_error(failure_of([&] { return row.bound_value(3); }), cql::errc::invalid_argument);
    const cql::statement_info info = inspect(row);
    CHECK(info.partition == cql::token::of(cql::partitioner::murmur3, *row.bound_value(0)));
    CHECK((info.is_write && info.fits_batch && !info.is_idempotent && !info.has_timestamp));
    CHECK(inspect(cql::statement{row}.idempotent()).is_idempotent);
    CHECK_FALSE(inspect(cql::statement{row}.timestamp({})).fits_batch);
    CHECK_FALSE(inspect(w.prepare("DELETE FROM ks.t WHERE k IN (?, ?)").bind(1, 2)).partition);

    const auto count = cql::statement{"UPDATE ks.counts SET n = n + ? WHERE k = ?", 1, 1}.idempotent();
    CHECK_FALSE(inspect(count).is_idempotent);
    w.db.execute(count).get();
    CHECK_FALSE(inspect(count).is_idempotent);
    check_error(failure_of([&] { return inspect(cql::statement{wide_insert, "seven", 8, 9}); }),
                cql::errc::type_mismatch);

    const auto earlier = w.db.next_timestamp(info.partition);
    w.db.execute(wide_insert, 7, 8, 2).get();
    w.db.execute(cql::statement{wide_insert, 7, 8, 1}.timestamp(earlier)).get();
    CHECK(w.partition(7) == std::map<int, int>{{8, 2}});
}

TEST_CASE("a coroutine's loop of adds stores every row") {
    bulk_world w;
    CHECK(bulk_load_on_loop(w.db, 1500).get() == 0);
    CHECK(w.count() == 1500);
}

TEST_CASE("a bulk writer has no room while the cluster does not answer") {
    bulk_world w;
    const bool by_bytes = GENERATE(false, true);
    cql::bulk_writer writer{
        w.db, by_bytes ? cql::bulk_options{.max_bytes = 10'000} : cql::bulk_options{.max_concurrency = 64}};
    w.on_execute(cql::testing::hold{}, std::nullopt);
    int added = 0;
    cql::future<void> room;
    do {
        room = writer.add(wide_row(added), added);
    } while (++added < 5000 && room.wait_for(1ms));
    CHECK(added < (by_bytes ? 50 : 1100));
    CHECK_FALSE(writer.watermark());

    cql::future<void> given_up = writer.add(wide_row(added), added);
    given_up.cancel();
    check_error(failure_of(std::move(given_up)), cql::errc::cancelled);
    w.cluster.clear_faults();
    w.cluster.release_held();
    room.get();
    CHECK(writer.flush().get().empty());
    CHECK(writer.watermark() == added);
    CHECK(w.count() == added + 1);
}

TEST_CASE("a watermark waits for the oldest write, and a flush only for earlier ones") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert);
    cql::bulk_writer writer{w.db};
    w.cluster.add_fault({{.kind = request_kind::execute, .times = 1, .skip = 1}, cql::testing::hold{}});
    writer.add(insert.bind(0, 0, 0), 100).get();
    auto first = writer.flush();
    for (int p = 1; p < 10; ++p) writer.add(insert.bind(p, 0, 0), 100 + p).get();
    auto all = writer.flush();

    w.cluster.advance(1s);
    CHECK((first.ready() && !all.ready()));
    CHECK(writer.progress().stored == 9);
    CHECK(writer.watermark() == 100);
    w.cluster.release_held();
    CHECK(all.get().empty());
    CHECK(writer.watermark() == 109);
}

TEST_CASE("each failure of a bulk writer is given once, and stops the watermark") {
    bulk_world w;
    cql::bulk_writer writer{w.db};
    writer.add(wide_row(1), 1).get();
    writer.add(cql::statement{wide_insert, std::nullopt, 0, 0}, 2).get();
    writer.add(cql::statement{wide_insert, "three", 0, 0}, 3).get();
    auto early = writer.flush();
    writer.add(cql::statement{"SELECT * FROM ks.wide"}, 4).get();
    writer.add(cql::statement{"DELETE FROM ks.t WHERE k = 1 IF EXISTS"}, 5).get();
    writer.add(wide_row(6), 6).get();

    const std::vector<cql::bulk_failure> failures = early.get();
    REQUIRE(tags_of(failures) == std::vector<cql::bulk_tag>{2, 3});
    check_error(failures[0].error, cql::errc::invalid_query);
    check_error(failures[1].error, cql::errc::type_mismatch);
    const std::vector<cql::bulk_failure> later = writer.flush().get();
    REQUIRE(tags_of(later) == std::vector<cql::bulk_tag>{4, 5});
    check_error(later[1].error, cql::errc::invalid_argument, {"session::execute"});
    CHECK(later[1].outcome == cql::outcome::not_executed);
    CHECK(writer.flush().get().empty());
    CHECK(writer.watermark() == 1);
    CHECK(w.count() == 2);
}

TEST_CASE("a bulk writer sends a write again only if that is safe") {
    bulk_world w;
    cql::prepared insert = w.prepare(wide_insert);
    const bool idempotent = GENERATE(false, true);
    const cql::errc refusal = GENERATE(cql::errc::write_timeout, cql::errc::unavailable);
    cql::bulk_writer writer{w.db};
    w.on_execute(server_says(refusal, {.write_type = "SIMPLE"}), 3);
    writer.add(insert.idempotent(idempotent).bind(1, 1, 1)).get();
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    const auto tries = w.take();

    if (idempotent || refusal == cql::errc::unavailable) {
        CHECK(failures.empty());
        REQUIRE(tries.size() == 4);
        CHECK(tries[3].timestamp == tries[0].timestamp);
        CHECK(tries[3].at - tries[2].at > 2 * (tries[1].at - tries[0].at));
    } else {
        REQUIRE(failures.size() == 1);
        CHECK(failures[0].outcome == cql::outcome::unknown);
        CHECK(tries.size() == 1);
    }
}

TEST_CASE("a bulk write's outcome is over all its tries") {
    bulk_world w;
    cql::bulk_writer writer{w.db, {.retry_for = 1s}};
    w.on_execute(server_says(cql::errc::write_timeout, {.write_type = "SIMPLE"}));
    w.on_execute(server_says(cql::errc::unavailable), std::nullopt);
    writer.add(wide_row(1).idempotent()).get();
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    REQUIRE(failures.size() == 1);
    check_error(failures[0].error, cql::errc::unavailable);
    CHECK(failures[0].outcome == cql::outcome::unknown);
}

TEST_CASE("the write that was added later wins, although the earlier arrives last") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert);
    cql::bulk_writer writer{w.db};
    w.on_execute(server_says(cql::errc::unavailable));
    writer.add(insert.bind(1, 1, 1)).get();
    writer.add(insert.bind(1, 1, 2)).get();
    CHECK(writer.flush().get().empty());
    CHECK(writer.progress().resent == 1);
    CHECK(w.partition(1) == std::map<int, int>{{1, 2}});
}

TEST_CASE("a bulk writer finds the concurrency that keeps a cluster busy, and no more") {
    // The cluster serves 16 requests at a time, each for 20 ms.
    bulk_world w{16};
    w.cluster.record_requests(false);
    const cql::prepared insert = w.prepare(wide_insert);
    w.on_execute(cql::testing::delay{20ms}, std::nullopt);
    cql::bulk_writer writer{w.db};
    const auto start = w.db.now();
    std::size_t highest = 0;
    for (int p = 0; p < 3200; ++p) {
        writer.add(insert.bind(p, 0, 0)).get();
        highest = std::max(highest, writer.progress().concurrency);
    }
    CHECK(writer.flush().get().empty());
    CHECK(w.db.now() - start < 4400ms);
    CHECK(highest <= 256);
}

TEST_CASE("a bulk writer's concurrency rises while latency does not, and falls on overload") {
    bulk_world w;
    w.cluster.record_requests(false);
    const cql::prepared insert = w.prepare(wide_insert).idempotent();
    cql::bulk_writer writer{w.db, {.max_concurrency = 256}};
    const auto load = [&](int rows) {
        for (int p = 0; p < rows; ++p) writer.add(insert.bind(p, 0, 0)).get();
        CHECK(writer.flush().get().empty());
        return writer.progress().concurrency;
    };
    w.on_execute(cql::testing::delay{200ms}, std::nullopt);
    CHECK(load(900) == 256);

    w.cluster.clear_faults();
    w.on_execute(server_says(GENERATE(cql::errc::server_overloaded, cql::errc::write_timeout),
                             {.write_type = "SIMPLE"}),
                 10);
    CHECK(load(10) == 128);
}

TEST_CASE("a bulk writer waits for a full request budget") {
    world w{1};
    const cql::session db = w.connect(w.config().request_budget(4000));
    cql::bulk_writer writer{db, {.retry_for = 0s}};
    for (int k = 0; k < 200; ++k) writer.add(cql::statement{insert_text, k, "v"}).get();
    CHECK(writer.flush().get().empty());
    CHECK(writer.progress().resent != 0);
    CHECK(w.take().size() == 200);
}

TEST_CASE("a bulk writer keeps to its rate, also after a rest") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert);
    cql::bulk_writer writer{w.db, {.rows_per_second = 100}};
    for (int round = 0; round < 2; ++round) {
        const auto start = w.db.now();
        for (int p = 0; p < 200; ++p) writer.add(insert.bind(p, 0, 0)).get();
        CHECK(w.db.now() - start > 1800ms);
        CHECK(writer.flush().get().empty());
        CHECK(std::chrono::abs(w.db.now() - start - 2s) < 30ms);
        w.cluster.advance(5s);
    }
}

TEST_CASE("grouped rows leave the table as the same writes would, one by one") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert);
    const cql::prepared misnamed = w.prepare("INSERT INTO ks.wide (p, c, v) VALUES (:p, :v, :c)");
    const cql::prepared erase_from = w.prepare("DELETE FROM ks.wide WHERE p = ? AND c >= ?");
    const cql::prepared erase_in_all = w.prepare("DELETE FROM ks.wide WHERE p IN (0, 1) AND c = ?");
    cql::bulk_writer writer{w.db, {.max_concurrency = 1, .rows_per_batch = 5}};
    std::mt19937 random{GENERATE(1U, 2U, 3U)};
    std::array<std::map<int, int>, 2> model;

    for (int round = 0; round < 12; ++round) {
        for (int step = 0; step < 30; ++step) {
            const auto p = static_cast<int>(random() % 2);
            const auto c = static_cast<int>(random() % 12);
            const auto v = static_cast<int>(random() % 1000);
            const auto choice = random() % 20;
            if (choice == 0) {
                writer.add(erase_from.bind(p, c)).get();
                model[p].erase(model[p].lower_bound(c), model[p].end());
            } else if (choice == 1) {
                writer.add(erase_in_all.bind(c)).get();
                for (std::map<int, int>& each : model) each.erase(c);
            } else {
                writer.add((round % 4 == 3 ? misnamed : insert).bind(p, c, v)).get();
                model[p][c] = v;
            }
        }
        REQUIRE(writer.flush().get().empty());
        REQUIRE(std::array{w.partition(0), w.partition(1)} == model);
    }
    const auto batches = w.take(request_kind::batch);
    CHECK(batches.size() > 40);
    CHECK(std::ranges::all_of(batches, [](const auto& each) { return each.children.size() <= 5; }));
}

TEST_CASE("rows that may share a cell, or have other options, are not grouped") {
    bulk_world w;
    w.db.execute("CREATE TABLE ks.shared (p int, c int, s int STATIC, PRIMARY KEY (p, c))").get();
    w.db.execute("CREATE TABLE ks.prices (p int, c decimal, v int, PRIMARY KEY (p, c))").get();
    const cql::prepared with_static = w.prepare("INSERT INTO ks.shared (p, c, s) VALUES (?, ?, ?)");
    const cql::prepared by_decimal = w.prepare("INSERT INTO ks.prices (p, c, v) VALUES (?, ?, ?)");
    const cql::prepared insert = w.prepare(wide_insert);
    cql::bulk_writer writer{w.db, {.max_concurrency = 1, .rows_per_batch = 5}};
    for (int c = 0; c < 4; ++c) {
        writer.add(with_static.bind(1, c, -c)).get();
        writer.add(by_decimal.bind(1, *cql::decimal::parse("1." + std::string(c + 1, '0')), -c)).get();
        writer
            .add(insert.bind(1, c, c).consistency(c % 2 == 0 ? cql::consistency::one : cql::consistency::all))
            .get();
    }
    CHECK(writer.flush().get().empty());
    CHECK(w.take().size() == 12);
}

TEST_CASE("a bad row fails without the others of its group") {
    bulk_world w;
    const cql::prepared insert = w.prepare("INSERT INTO ks.wide (p, c, v) VALUES (?, ?, 0) USING TTL ?");
    cql::bulk_writer writer{w.db, {.max_concurrency = 1, .rows_per_batch = 10}};
    for (int c = 0; c < 6; ++c) writer.add(insert.bind(1, c, c == 3 ? -1 : 0), c).get();
    CHECK(tags_of(writer.flush().get()) == std::vector<cql::bulk_tag>{3});
    CHECK(w.take(request_kind::batch).size() == 1);
    CHECK(w.count() == 5);
}

TEST_CASE("in a long outage a loop of adds ends with an error, and every write is accounted for") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert);
    cql::bulk_writer writer{w.db};
    w.cluster.stop(0);
    const auto start = w.db.now();
    const cql::error failure = failure_of([&] {
        for (int p = 0; p < 100'000; ++p) writer.add(insert.bind(p, 0, 0), p).get();
    });
    check_error(failure, cql::errc::no_node_available, {"max_failures", "flush()"});
    CHECK(w.db.now() - start < 90s);

    w.cluster.start(0);
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    CHECK(failures.size() + w.count() == writer.progress().added);
    writer.add(insert.bind(-1, 0, 0)).get();
    CHECK(writer.flush().get().empty());
}

TEST_CASE("one answer that is lost for long does not fail the writes that wait") {
    bulk_world w;
    const cql::prepared insert = w.prepare(wide_insert).idempotent();
    cql::bulk_writer writer{w.db.with(cql::options{}.timeout(70s)), {.rows_per_second = 5}};
    w.on_execute(cql::testing::drop_reply{});
    for (int p = 0; p < 400; ++p) writer.add(insert.bind(p, 0, 0), p).get();
    CHECK(tags_of(writer.flush().get()) == std::vector<cql::bulk_tag>{0});
}

TEST_CASE("the failures of destroyed bulk writers are logged, however many lines came before") {
    bulk_world w;
    for (int each = 0; each < 30; ++each)
        static_cast<void>(cql::bulk_writer{w.db}.add(cql::statement{"no write"}));
    const std::string log = w.log.text();
    std::size_t summaries = 0;
    for (std::size_t at = 0; (at = log.find("nobody took these failures", at + 1)) != std::string::npos;)
        ++summaries;
    CHECK(summaries == 30);
}

TEST_CASE("closing the session fails the waiting bulk writes") {
    bulk_world w;
    cql::bulk_writer writer{w.db, {.rows_per_second = GENERATE(1.0, 1e9)}};
    w.on_execute(cql::testing::hold{}, std::nullopt);
    for (int p = 0; p < 500; ++p) static_cast<void>(writer.add(wide_row(p), p));
    w.db.close(100ms).get();
    static_cast<void>(writer.add(wide_row(500), 500));
    const std::vector<cql::bulk_failure> failures = writer.flush().get();
    REQUIRE(failures.size() == 501);
    CHECK(failures.front().outcome == cql::outcome::unknown);
    CHECK(failures[499].outcome == cql::outcome::not_executed);
    check_error(failures.back().error, cql::errc::closed);
}

TEST_CASE("a bulk writer that is destroyed finishes its writes, and logs failures that nobody took") {
    bulk_world w;
    const bool drops_a_flush = GENERATE(false, true);
    const auto write = [&] {
        cql::bulk_writer writer{w.db, {.max_concurrency = 1}};
        for (int p = 0; p < 10; ++p) writer.add(wide_row(p)).get();
        writer.add(cql::statement{"INSERT INTO ks.wide (p, c, v) VALUES (1, 1, 'secret')"}).get();
        if (drops_a_flush) static_cast<void>(writer.flush());
    };
    SECTION("on a thread that can wait") { write(); }
    SECTION("on the loop") {
        w.db.after(0s).then([&](const cql::expected<void>&) { write(); });
        w.cluster.advance(1s);
    }
    CHECK_THAT(w.log.text(), contains("1 write(s) of a bulk writer failed"));
    CHECK_THAT(w.log.text(), !contains("secret"));
    CHECK(w.count() == 10);
}

TEST_CASE("a bulk writer refuses options that make no sense") {
    bulk_world w;
    const auto refusal = [&](const cql::bulk_options& options, const char* name) {
        check_error(failure_of([&] { return cql::bulk_writer{w.db, options}; }), cql::errc::invalid_argument,
                    {name});
    };
    refusal({.max_concurrency = 0}, "max_concurrency");
    refusal({.rows_per_second = 0}, "rows_per_second");
    refusal({.rows_per_second = std::numeric_limits<double>::quiet_NaN()}, "rows_per_second");
    refusal({.rows_per_batch = 0}, "rows_per_batch");
    refusal({.retry_for = -1s}, "retry_for");
    refusal({.max_bytes = 0}, "max_bytes");
    refusal({.max_failures = 0}, "max_failures");
}
