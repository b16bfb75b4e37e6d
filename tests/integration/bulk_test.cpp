#include <algorithm>
#include <map>
#include <set>

#include <cql/bulk.hpp>
#include <cql/combine.hpp>

#include "integration/server.hpp"

using test::db;

namespace {

struct awkward_row {
    int select = 0;
    std::string mixed;
    int c = 0;
};
BOOST_DESCRIBE_STRUCT(awkward_row, (), (c, mixed, select))

constexpr int awkward_rows = 600;

/// Its column `c` counts through 60 partitions.
const std::string& awkward_table() {
    static const std::string name = [] {
        std::string made = test::create_table(
            R"("select" int, "MiXed" text, c int, "a ""b" int, PRIMARY KEY (("select", "MiXed"), c))");
        const cql::prepared insert =
            db().prepare("INSERT INTO " + made + R"( ("select", "MiXed", c, "a ""b") VALUES (?, ?, ?, ?))")
                .get();
        cql::bulk_writer writer{db(), {.rows_per_batch = 8}};
        // Were the two in one batch, the greater value would win.
        for (const int offset : {1000, 0}) {
            for (int c = 0; c < awkward_rows; ++c)
                writer.add(insert.bind(c / 10, "x", c, c % 5 + offset), c).get();
        }
        REQUIRE(writer.flush().get().empty());
        return made;
    }();
    return name;
}

}  // namespace

TEST_CASE("a scan reads what a bulk writer wrote, whatever the names") {
    std::multiset<int> seen;
    for (std::uint32_t part = 0; part < 2; ++part) {
        auto scan = cql::scanner<awkward_row>::open(db(), test::keyspace(), awkward_table(),
                                                    {.part = part, .parts = 2, .concurrency = 2})
                        .get();
        scan.for_each([&](const awkward_row& row) { seen.insert(row.select == row.c / 10 ? row.c : -1); })
            .get();
    }
    CHECK(seen.size() == awkward_rows);
    CHECK(std::ranges::equal(seen, std::views::iota(0, awkward_rows)));
}

TEST_CASE("a filtered scan resumes in the middle of a partition, on another session and protocol") {
    cql::scan_options options{.filter = {R"("a ""b" < ?)", 3}, .concurrency = 2, .page_size = 4};
    std::multiset<int> seen;
    auto first = cql::scanner<cql::row>::open(db(), test::keyspace(), awkward_table(), options).get();
    for (int pages = 0; pages < 20 || !first.checkpoint().text().contains('@'); ++pages) {
        const cql::scan_page<cql::row> page = first.next_page().get().value();
        for (const cql::row& row : page) seen.insert(row.get<int>("c"));
        page.done();
    }
    const bool speaks_v3 = !test::speaks(cql::protocol_version::v4);
    const cql::session other = cql::connect(test::config().protocol(speaks_v3 ? cql::protocol_version::v4
                                                                              : cql::protocol_version::v3))
                                   .get();
    options.resume_from = first.checkpoint();
    options.columns = {"c"};
    options.page_size = 100;
    auto second = cql::scanner<int>::open(other, test::keyspace(), awkward_table(), options).get();
    second.for_each([&](int c) { seen.insert(c); }).get();
    other.close().get();

    const auto passes = [](int c) { return c % 5 < 3; };
    CHECK(std::ranges::equal(seen, std::views::iota(0, awkward_rows) | std::views::filter(passes)));
}

TEST_CASE("a checkpoint tells an altered table from one that was made anew") {
    const std::string table = test::create_table("k int PRIMARY KEY");
    const auto open = [&](const cql::scan_checkpoint& from) {
        return cql::scanner<cql::row>::open(db(), test::keyspace(), table, {.resume_from = from});
    };
    const cql::scan_checkpoint saved = open({}).get().checkpoint();
    db().execute("ALTER TABLE " + table + " ADD v int").get();
    CHECK(open(saved).get().checkpoint() == saved);
    db().execute("DROP TABLE " + table).get();
    db().execute("CREATE TABLE " + table + " (k int PRIMARY KEY)").get();
    test::check_error(test::failure_of(open(saved)), cql::errc::bad_checkpoint, {"created again"});
}

TEST_CASE("partitions are merged in the server's order, and read for many keys") {
    const std::string from = "SELECT c FROM " + awkward_table() + R"( WHERE "select" = ? AND "MiXed" = ?)";
    const auto newest_first = [&](int partition) {
        return db().query<int>(cql::statement{from + " ORDER BY c DESC", partition, "x"}.page_size(3));
    };
    auto rows =
        cql::set_union(cql::inputs(newest_first(1), newest_first(4), newest_first(4)), std::greater{});
    const std::vector<int> even =
        std::move(rows).filter([](int c) { return c % 2 == 0; }).limit(7).collect().get();
    CHECK(even == std::vector{48, 46, 44, 42, 40, 18, 16});

    const auto keys =
        std::views::iota(0, 70) | std::views::transform([](int p) { return std::tuple{p, "x"}; });
    const std::vector<int> all = cql::query_each<int>(db(), db().prepare(from).get(), keys).collect().get();
    CHECK(std::ranges::equal(all, std::views::iota(0, awkward_rows)));
}
