#include <algorithm>
#include <numeric>

#include <boost/crc.hpp>

#include <cql/bulk.hpp>

#include "simulation/world.hpp"

using namespace test;

namespace {

constexpr int scanned_rows = 120;
constexpr std::string_view create_scanned =
    "CREATE TABLE ks.scanned (p int, c int, v int, PRIMARY KEY (p, c))";

/// The column `c` of `ks.scanned` counts through partitions of four rows.
struct scan_world : world {
    explicit scan_world(cql::partitioner scheme = cql::partitioner::murmur3)
        : world{{.nodes = std::vector<cql::testing::node_options>(3, {.token_count = 4}),
                 .partitioner = scheme}},
          db{connect(config().retry(cql::fallthrough_retry()))} {
        db.execute(create_scanned).get();
        for (int c = 0; c < scanned_rows; ++c)
            db.execute("INSERT INTO ks.scanned (p, c, v) VALUES (?, ?, ?)", c / 4, c, c % 3).get();
        take();
    }

    cql::future<cql::scanner<int>> open(cql::scan_options options = {}, const char* table = "scanned") const {
        if (options.columns.empty()) options.columns = {"c"};
        return cql::scanner<int>::open(db, "ks", table, std::move(options));
    }

    /// Sorted.
    [[nodiscard]] static std::vector<int> rest_of(cql::scanner<int>& scan, std::vector<int> seen = {}) {
        scan.for_each([&](int c) { seen.push_back(c); }).get();
        std::ranges::sort(seen);
        return seen;
    }
    [[nodiscard]] std::vector<int> read(cql::scan_options options, std::vector<int> seen = {}) const {
        cql::scanner<int> scan = open(std::move(options)).get();
        return rest_of(scan, std::move(seen));
    }

    /// Finishes with some pages of a new scan, whose rows go to `seen`.
    cql::scan_checkpoint read_pages(int pages, std::vector<int>& seen, cql::scan_options options) const {
        cql::scanner<int> scan = open(std::move(options)).get();
        for (; pages > 0; --pages) {
            const cql::scan_page<int> page = scan.next_page().get().value();
            std::ranges::copy(page, std::back_inserter(seen));
            page.done();
        }
        return scan.checkpoint();
    }

    cql::session db;
};

std::vector<int> every_scanned_row() {
    std::vector<int> all(scanned_rows);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

/// With the checksum that the manual describes.
cql::scan_checkpoint sealed_checkpoint(const std::string& text) {
    boost::crc_32_type crc;
    crc.process_bytes(text.data(), text.size());
    std::array<char, 10> digits{};
    std::snprintf(digits.data(), digits.size(), ":%08x", static_cast<unsigned>(crc.checksum()));
    return cql::scan_checkpoint{text + digits.data()};
}

}  // namespace

TEST_CASE("a scan gives each row once, and asks only replicas") {
    const cql::partitioner scheme = GENERATE(cql::partitioner::murmur3, cql::partitioner::random);
    scan_world w{scheme};
    cql::scanner<int> scan = w.open({.concurrency = 3, .page_size = GENERATE(1, 1000)}).get();
    const cql::metadata cluster = w.db.metadata();
    CHECK(cluster.ring_tokens().size() == 12);

    std::vector<int> seen;
    double fraction = 0;
    while (const auto page = scan.next_page().get()) {
        CHECK_FALSE(page->empty());
        for (const int c : *page) {
            seen.push_back(c);
            const cql::value key{cql::type_id::int_, c / 4};
            CHECK(cluster.replicas("ks", *cql::token::of(scheme, key.bytes())).front().endpoint ==
                  page->info().coordinator);
        }
        page->done();
        CHECK(std::exchange(fraction, scan.progress().fraction) <= scan.progress().fraction);
    }
    std::ranges::sort(seen);
    CHECK(seen == every_scanned_row());
    const cql::scan_progress end = scan.checkpoint().progress();
    CHECK((end.finished && end.fraction == 1 && end.rows == scanned_rows));
    CHECK(w.read({.resume_from = scan.checkpoint()}).empty());
}

TEST_CASE("the parts of a scan share out the rows, although the ring changes between them") {
    scan_world w{GENERATE(cql::partitioner::murmur3, cql::partitioner::random)};
    std::vector<int> seen;
    for (std::uint32_t part = 0; part < 3; ++part) {
        const std::size_t before = seen.size();
        seen = w.read({.part = part, .parts = 3, .concurrency = 1}, seen);
        CHECK(seen.size() > before);
        w.cluster.join();
        w.cluster.advance(5s);
    }
    CHECK(seen == every_scanned_row());
}

TEST_CASE("a checkpoint survives a ring change, an ALTER and other settings") {
    scan_world w;
    std::vector<int> seen;
    const cql::scan_checkpoint first = w.read_pages(15, seen, {.concurrency = 4, .page_size = 3});
    CHECK_THAT(first.text(), contains("@"));
    CHECK(first.progress().rows == seen.size());
    w.cluster.join();
    w.cluster.leave(1);
    w.cluster.advance(5s);
    w.db.execute("ALTER TABLE ks.scanned ADD extra text").get();

    const cql::scan_checkpoint second = w.read_pages(9, seen, {.resume_from = first, .page_size = 2});
    const cql::scan_checkpoint from_a_file{second.text() + "\n"};
    CHECK(w.read({.resume_from = from_a_file, .concurrency = 1}, seen) == every_scanned_row());
}

TEST_CASE("a checkpoint does not pass a page that is not done, even if later ones are") {
    scan_world w;
    cql::scanner<int> scan = w.open({.concurrency = 2, .page_size = 1}).get();
    const cql::scan_page<int> kept = scan.next_page().get().value();
    CHECK(scan_world::rest_of(scan).size() == scanned_rows - 1);
    CHECK_FALSE(scan.progress().finished);
    const std::vector<int> again = w.read({.resume_from = scan.checkpoint()});
    CHECK(std::ranges::count(again, *kept.begin()) == 1);
    CHECK(again.size() < scanned_rows / 4);

    kept.done();
    kept.done();
    CHECK(scan.progress().finished);
    CHECK(scan.progress().rows == scanned_rows);
}

TEST_CASE("a checkpoint of version 1 stays readable") {
    const cql::scan_checkpoint stored{
        "cqlpp-scan:1:5a1c395e-b41f-11e5-9f22-ba0be0483c18:5c56fdee:0/2:77:"
        "0-2000000000000000@00ff,5fffffffffffffff-7fffffffffffffff:f57d562d"};
    const cql::scan_progress progress = stored.progress();
    CHECK((progress.rows == 77 && progress.fraction == 0.5 && !progress.finished));

    // Moved to this table, it gives the rows of its two ranges. The server takes no such paging state.
    scan_world w;
    std::string text = stored.text().substr(0, stored.text().rfind(':'));
    text.replace(text.find("5a1c395e"), 36, to_string(w.db.metadata().table("ks", "scanned")->id));
    std::vector<int> expected;
    for (const auto& [token, c] :
         w.db.query<std::pair<std::int64_t, int>>("SELECT token(p), c FROM ks.scanned")) {
        if (token <= -0x6000'0000'0000'0000 || (token >= -0x2000'0000'0000'0000 && token < 0))
            expected.push_back(c);
    }
    std::ranges::sort(expected);
    CHECK_FALSE(expected.empty());
    CHECK(w.read({.part = 0, .parts = 2, .resume_from = sealed_checkpoint(text)}) == expected);
}

TEST_CASE("a damaged checkpoint is refused") {
    scan_world w;
    std::vector<int> seen;
    const std::string text = w.read_pages(2, seen, {.concurrency = 2, .page_size = 1}).text();
    const auto is_refused = [](const cql::scan_checkpoint& damaged) {
        return failure_of([&] { return damaged.progress(); }).code() == cql::errc::bad_checkpoint;
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        std::string changed = text;
        changed[at] = static_cast<char>(changed[at] ^ (1 << at % 7));
        CHECK(is_refused(cql::scan_checkpoint{changed}));
        if (at != 0) CHECK(is_refused(cql::scan_checkpoint{text.substr(0, at)}));
    }
    const std::string head = text.substr(0, text.find(":0/1:"));
    for (const char* const tail :
         {":1/1:0:", ":0/0:0:", ":0/1:0:5-5", ":0/1:0:1-5,4-9", ":1/2:0:1-5", ":0/1:0:1-5@f"})
        CHECK(is_refused(sealed_checkpoint(head + tail)));
    CHECK(sealed_checkpoint(head + ":0/1:3:1-5@ff").progress().rows == 3);

    check_error(failure_of(w.open({.resume_from = cql::scan_checkpoint{text + "0"}})),
                cql::errc::bad_checkpoint, {"damaged"});
    check_error(failure_of(w.open({.resume_from = sealed_checkpoint("cqlpp-scan:2:new")})),
                cql::errc::bad_checkpoint, {"version 2"});
}

TEST_CASE("the checkpoint of another scan is refused") {
    scan_world w;
    const cql::scan_filter ones{"v = ?", 1};
    const cql::scan_checkpoint saved = w.open({.filter = ones}).get().checkpoint();
    CHECK(w.read({.filter = ones, .resume_from = saved}).size() == scanned_rows / 3);
    const auto refusal = [&](cql::scan_options options, const char* why, const char* table = "scanned") {
        options.resume_from = saved;
        check_error(failure_of(w.open(options, table)), cql::errc::bad_checkpoint, {why});
    };
    refusal({}, "another filter");
    refusal({.filter = {"v = ?", 2}}, "other values");
    refusal({.filter = ones, .parts = 2}, "part 0 of 1");
    refusal({.columns = {"k"}}, "another table", "t");

    cql::scanner<int> running = w.open().get();
    w.db.execute("DROP TABLE ks.scanned").get();
    w.db.execute(create_scanned).get();
    refusal({.filter = ones}, "dropped and created again");
    check_error(failure_of(running.next_page()), cql::errc::statement_changed, {"dropped during its scan"});
}

TEST_CASE("a scan fails if its table is dropped, also while the session knows nothing of that") {
    scan_world w;
    cql::scanner<int> running = w.open().get();
    SECTION("for good") { w.db.execute("DROP TABLE ks.scanned").get(); }
    SECTION("and made again by another client") {
        w.cluster.withhold_events();
        const cql::session other = cql::connect(w.config()).get();
        other.execute("DROP TABLE ks.scanned").get();
        other.execute(create_scanned).get();
    }
    check_error(failure_of(running.for_each([](int) {})), cql::errc::statement_changed,
                {"dropped during its scan"});
}

TEST_CASE("a scan of a table with tablets gives each row once, although they move") {
    world w{{.nodes = {{}, {}, {}}, .shards = 2, .tablets_per_table = 5}};
    const cql::session db = w.connect();
    auto scan = cql::scanner<int>::open(db, "ks", "t", {.columns = {"k"}, .page_size = 2}).get();
    std::vector<int> seen;
    while (const auto page = scan.next_page().get()) {
        std::ranges::copy(*page, std::back_inserter(seen));
        w.cluster.move_tablets("ks", "t");
    }
    std::ranges::sort(seen);
    CHECK(std::ranges::equal(seen, std::views::iota(0, 40)));
}

TEST_CASE("a scan waits out a short outage, and after a long one goes on where it was") {
    scan_world w;
    cql::scanner<int> scan = w.open({.page_size = 2, .retry_for = 10s}).get();
    w.cluster.add_fault(
        {{.kind = request_kind::execute, .times = 30, .skip = 20}, server_says(cql::errc::read_timeout)});
    w.cluster.add_fault({{.kind = request_kind::execute, .times = 5, .page = 2}, cql::testing::empty_page{}});
    w.cluster.add_fault({{.kind = request_kind::execute, .skip = 60}, server_says(cql::errc::unavailable)});
    std::vector<int> seen;
    check_error(failure_of(scan.for_each([&](int c) { seen.push_back(c); })), cql::errc::unavailable);
    CHECK_FALSE(seen.empty());
    w.cluster.advance(20s);
    w.cluster.clear_faults();
    CHECK(scan_world::rest_of(scan, seen) == every_scanned_row());
}

TEST_CASE("a scan's page comes again after an exception or a cancellation") {
    scan_world w;
    cql::scanner<int> scan = w.open({.page_size = 1}).get();
    std::vector<int> seen;
    auto failing = scan.for_each([&](int c) {
        if (seen.size() == 10) throw std::runtime_error{"full"};
        seen.push_back(c);
    });
    CHECK_THROWS_AS(failing.get(), std::runtime_error);

    w.on_execute(cql::testing::hold{}, std::nullopt);
    auto stuck = scan.for_each([&](int c) { seen.push_back(c); });
    CHECK_FALSE(stuck.wait_for(1s));
    stuck.cancel();
    check_error(failure_of(std::move(stuck)), cql::errc::cancelled);
    w.cluster.clear_faults();
    w.cluster.release_held();
    CHECK(scan_world::rest_of(scan, seen) == every_scanned_row());

    auto mistyped = cql::scanner<std::string>::open(w.db, "ks", "scanned", {.columns = {"c"}}).get();
    for (int tries = 0; tries < 40; ++tries)
        check_error(failure_of(mistyped.next_page()), cql::errc::type_mismatch);
}

TEST_CASE("a scan fetches only so far ahead, and stops when it is dropped") {
    scan_world w;
    std::optional<cql::scanner<int>> scan = w.open({.concurrency = 2, .page_size = 1}).get();
    w.cluster.add_fault({{.kind = request_kind::execute},
                         cql::testing::reply_rows{
                             {{"ks", "scanned", "c", cql::type_id::int_}}, {{cql::blob(4)}}, cql::blob(1)}});
    w.cluster.advance(1s);
    CHECK(w.take().empty());
    CHECK(scan->next_page().get());
    w.cluster.advance(1s);
    CHECK(w.take().size() == 3);

    w.cluster.clear_faults();
    w.on_execute(server_says(cql::errc::unavailable), std::nullopt);
    CHECK(scan->next_page().get());
    scan.reset();
    w.cluster.advance(10s);
    CHECK(w.take().size() == 1);
}

TEST_CASE("a scan keeps to its rate") {
    scan_world w;
    const auto start = w.db.now();
    CHECK(w.read({.rows_per_second = 20}) == every_scanned_row());
    CHECK(std::chrono::abs(w.db.now() - start - 6s) < 200ms);
}

TEST_CASE("a scanner names what is wrong with its options") {
    scan_world w;
    check_error(failure_of(w.open({}, "Scanned")), cql::errc::invalid_argument, {"no such table"});
    check_error(failure_of(w.open({.columns = {"x"}})), cql::errc::no_such_column, {R"("p", "c", "v")"});
    check_error(failure_of(w.open({.filter = {"v = ?", "one"}})), cql::errc::type_mismatch);
    check_error(failure_of(w.open({.filter = {"v = ?"}})), cql::errc::wrong_value_count);
    check_error(failure_of(w.open({.part = 2, .parts = 2})), cql::errc::invalid_argument, {"parts"});
    check_error(failure_of(w.open({.concurrency = 0})), cql::errc::invalid_argument, {"concurrency"});
    check_error(failure_of(w.open({.page_size = 0})), cql::errc::invalid_argument, {"page_size"});
    check_error(failure_of(w.open({.rows_per_second = -1})), cql::errc::invalid_argument,
                {"rows_per_second"});

    cql::scanner<int> scan = w.open().get();
    w.db.close().get();
    check_error(failure_of(scan.next_page()), cql::errc::closed);
    check_error(failure_of(w.open()), cql::errc::closed);
}

TEST_CASE("a scan asks the schema tables at one replica, whatever its consistency") {
    scan_world w;
    w.db = w.db.with(cql::options{}.consistency(cql::consistency::all));
    CHECK(w.read({}) == every_scanned_row());
    const auto last = w.take(request_kind::execute).back();
    CHECK(last.text.starts_with("SELECT id FROM system_schema"));
    CHECK(last.consistency == cql::consistency::local_one);
}

TEST_CASE("what a policy throws at the end of a scan, or while a trace is fetched, reaches the caller") {
    struct throwing final : cql::retry_policy {
        cql::retry_decision decide(const cql::failed_attempt&, cql::policy_context&) override {
            throw std::range_error{"mine"};
        }
    };
    scan_world w;
    w.db = w.db.with(cql::options{}.retry(cql::make_policy<throwing>()));
    w.cluster.add_fault(
        {{.kind = request_kind::execute, .text_contains = "SELECT id FROM system_schema", .times = 1},
         server_says(cql::errc::server_overloaded)});
    CHECK_THROWS_AS(w.read({}), std::range_error);

    const cql::session db = w.connect(w.config().retry(cql::make_policy<throwing>()));
    const cql::result traced = db.execute(cql::statement{"SELECT c FROM ks.scanned"}.traced()).get();
    w.cluster.add_fault({{.text_contains = "system_traces"}, server_says(cql::errc::server_overloaded)});
    CHECK_THROWS_AS(db.fetch_trace(traced.info()).get(), std::range_error);
}
