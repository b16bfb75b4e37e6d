#include "simulation/world.hpp"

using namespace test;
using cql::testing::empty_page;
using keys = std::vector<int>;

namespace {

/// Forty rows, in five pages.
cql::statement scan() { return cql::statement{"SELECT k FROM ks.t"}.page_size(9); }

cql::testing::fault_match on_scan(std::optional<std::size_t> times, std::size_t skip = 0) {
    return {.text_contains = "SELECT k FROM ks.t", .times = times, .skip = skip};
}

cql::future<keys> page_by_page(cql::stream<int> rows) {
    keys all;
    for (;;) {
        const auto page = co_await rows.next_page();
        if (!page) co_return all;
        for (const int k : *page) all.push_back(k);
    }
}

/// Each way of reading a whole result.
keys read_pages(const cql::session& db, int way) {
    keys all;
    if (way == 0) {
        for (const int k : db.query<int>(scan())) all.push_back(k);
    } else if (way == 1) {
        all = db.query<int>(scan()).collect().get();
    } else if (way == 2) {
        db.query<int>(scan()).for_each([&](int k) { all.push_back(k); }).get();
    } else if (way == 3) {
        all = page_by_page(db.query<int>(scan())).get();
    } else {
        cql::filled_page<int> page;
        do {
            page = db.fill_page<int>(scan().paging_state(page.paging_state), 15).get();
            CHECK((page.rows.size() == 15 || page.paging_state.empty()));
            all.insert(all.end(), page.rows.begin(), page.rows.end());
        } while (!page.paging_state.empty());
    }
    return all;
}

}  // namespace

TEST_CASE("only a missing paging state ends the rows, however many pages are empty") {
    world w{1};
    const cql::session db = w.connect();
    const keys all = read_pages(db, 0);
    REQUIRE(all.size() == 40);
    w.cluster.record_requests(false);

    const int way = GENERATE(0, 1, 2, 3, 4);
    w.cluster.add_fault({on_scan(1), empty_page{}});
    w.cluster.add_fault({on_scan(way == 0 ? 10'000 : 1'000, 1), empty_page{}});
    CHECK(read_pages(db, way) == all);
}

TEST_CASE("an empty page with more behind it is not taken for no row") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.add_fault({on_scan(1), empty_page{}});
    const cql::result empty = db.execute("SELECT k FROM ks.t").get();
    check_error(failure_of([&] { return empty.maybe_one<int>(); }), cql::errc::more_pages, {"query<T>"});

    // A default is not the caller's asking for a page.
    const cql::result part = db.with(cql::options{}.page_size(5)).execute("SELECT k FROM ks.t").get();
    CHECK(part.size() == 5);
    check_error(failure_of([&] { return part.rows<int>(); }), cql::errc::more_pages);
}

TEST_CASE("a page is retried with its own paging state") {
    const auto fault = GENERATE(cql::testing::fault_action{cql::testing::close_connection{}},
                                cql::testing::fault_action{server_says(cql::errc::server_overloaded)});
    world w{3, 3};
    const cql::session db = w.connect();
    const keys all = read_pages(db, 0);
    w.take();

    w.cluster.add_fault({{.text_contains = "SELECT k", .times = 1, .page = 3}, fault});
    CHECK(read_pages(db, 0) == all);
    std::vector<cql::blob> states;
    for (const auto& request : w.take(request_kind::query)) {
        if (request.text.starts_with("SELECT k")) states.push_back(request.paging_state);
    }
    REQUIRE(states.size() == 6);
    CHECK(states[2] == states[3]);
}

TEST_CASE("a page that is never answered is an error that the caller can resume from") {
    world w{1};
    const cql::session db = w.connect();
    const keys all = read_pages(db, 0);
    w.cluster.add_fault({{.text_contains = "SELECT k", .times = 1, .page = 3}, cql::testing::drop_reply{}});

    keys seen;
    const auto keep = [&](int k) { seen.push_back(k); };
    auto rows = db.query<int>(scan());
    check_error(failure_of(rows.for_each(keep)), cql::errc::timeout);
    CHECK(seen.size() == 18);

    if (GENERATE(true, false)) {
        rows.for_each(keep).get();
        CHECK(!rows.resume_point());
    } else {
        w.connect().query<int>(scan().paging_state(rows.resume_point().value())).for_each(keep).get();
    }
    CHECK(seen == all);
}

TEST_CASE("a function that throws leaves the stream at its row") {
    world w{1};
    const cql::session db = w.connect();
    const keys all = read_pages(db, 0);
    keys seen;
    auto rows = db.query<int>(scan());
    auto stopped =
        rows.for_each([&](int k) { seen.size() < 12 ? seen.push_back(k) : throw std::range_error{"full"}; });
    check_error(failure_of([&] { return rows.next_page(); }), cql::errc::invalid_argument, {"in use"});
    CHECK_THROWS_AS(stopped.get(), std::range_error);

    CHECK(db.query<int>(scan().paging_state(rows.resume_point().value())).collect().get() ==
          keys(all.begin() + 9, all.end()));
    for (const int k : rows) seen.push_back(k);
    CHECK(seen == all);
}

TEST_CASE("a stream is one page ahead, and each page says where to resume") {
    world w{1};
    const cql::session db = w.connect();
    const keys all = read_pages(db, 0);
    w.take();

    auto rows = db.query<int>(scan());
    const auto first = rows.next_page().get().value();
    w.cluster.advance(1s);
    CHECK(w.take(request_kind::query).size() == 2);

    const auto second = rows.next_page().get().value();
    CHECK(first.size() == 9);
    CHECK(*first.begin() == all[0]);
    CHECK(db.query<int>(scan().paging_state(second.paging_state())).collect().get() ==
          keys(all.begin() + 18, all.end()));
}

TEST_CASE("a position belongs to the reading, not to the statement") {
    world w{1};
    const cql::session db = w.connect();
    const cql::prepared limited = db.prepare("SELECT k FROM ks.t LIMIT ?").get().page_size(4);
    const cql::statement thirty = limited.bind(30);

    auto abandoned = db.query<int>(thirty);
    static_cast<void>(abandoned.next_page().get());
    auto a = db.query<int>(thirty).collect();
    auto b = db.query<int>(thirty).collect();
    CHECK(db.query<int>(limited.bind(35)).collect().get().size() == 35);
    CHECK(a.get().size() == 30);
    CHECK(b.get().size() == 30);
}

TEST_CASE("a cursor of format 1 still opens") {
    world w{1};
    const cql::session db = w.connect(w.config().keyspace("ks"));
    const cql::cursor_key key{"0123456789abcdef0123456789abcdef"};
    const cql::statement query{"SELECT k FROM t LIMIT ?", 7};
    w.on_execute(cql::testing::reply_rows{{{"ks", "t", "k", cql::type_id::int_}}, {}, {}});

    // Made from the format's description by another implementation, for the paging state "stored".
    db.fill_page<int>(query, 1, key, cql::cursor{"AQABAgMEBQYHCAkKCwwNDg8nuUJL_-vnasUSlTjMUlxNygvwS4sm"})
        .get();
    CHECK(cql::detail::as_text(w.take().at(0).paging_state) == "stored");
}

TEST_CASE("a write is not run for its pages") {
    world w{1};
    const cql::session db = w.connect();
    const cql::statement write{insert_text, 1, "never"};
    check_error(failure_of(db.query<cql::row>(write).next_page()), cql::errc::invalid_argument, {"execute"});
    check_error(failure_of(db.fill_page<cql::row>(write, 1)), cql::errc::invalid_argument, {"execute"});
    CHECK(w.take().empty());
}
