#include <algorithm>

#include "simulation/world.hpp"

using namespace test;
using cql::testing::hold;

namespace {

/// Cancels `pending`, which must then fail at once.
template <class T>
cql::outcome cancelled(cql::future<T>& pending) {
    pending.cancel();
    pending.cancel();
    REQUIRE(pending.wait_for(1us));
    const cql::error failure = failure_of(std::move(pending));
    check_error(failure, cql::errc::cancelled);
    return failure.outcome();
}

cql::future<void> write_for_ever(cql::session db) {
    for (;;) co_await db.execute(insert_text, 1, "again");
}

cql::future<void> write_after_failure(cql::session db) {
    try {
        co_await write_for_ever(db);
    } catch (const cql::error&) {  // NOLINT(bugprone-empty-catch): it goes on regardless
    }
    co_await db.execute(insert_text, 1, "afterwards");
}

}  // namespace

TEST_CASE("a cancelled request says whether it may have run, and frees what it held") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(1));
    auto fresh = db.execute(insert_text, 1, "not taken up yet");
    CHECK(cancelled(fresh) == cql::outcome::not_executed);

    w.on_execute(hold{});
    auto sent = db.execute(insert_text, 2, "sent");
    auto queued = db.execute(insert_text, 1, "queued");
    auto behind = db.execute(select_text, 1);
    w.cluster.advance(100ms);
    CHECK(cancelled(queued) == cql::outcome::not_executed);
    CHECK(cancelled(sent) == cql::outcome::unknown);

    w.cluster.release_held();
    CHECK(behind.get().one<std::string>() == "1");
    CHECK(db.metrics().request_bytes == 0);
}

TEST_CASE("cancelling what has completed changes nothing, and a cancelled future may be dropped in silence") {
    world w{1};
    const cql::session db = w.connect();
    auto read = db.execute(select_text, 1);
    REQUIRE(read.wait_for(1s));
    read.cancel();
    CHECK(read.get().one<std::string>() == "1");
    check_error(failure_of([&] { return read.cancel(), 0; }), cql::errc::invalid_argument);

    db.execute(select_text, 1).cancel();
    w.cluster.advance(1s);
    CHECK_THAT(w.log.text(), !contains("nobody read"));
}

TEST_CASE("one caller's cancellation leaves a shared PREPARE to the others") {
    world w{1};
    const cql::session db = w.connect();
    constexpr std::string_view text = "SELECT k FROM ks.t WHERE k = ?";
    w.cluster.add_fault({{.kind = request_kind::prepare}, hold{}});
    auto first = db.execute(text, 1);
    auto second = db.prepare(text);
    auto third = db.execute(text, 3);
    w.cluster.advance(100ms);
    CHECK(cancelled(first) == cql::outcome::not_executed);
    cancelled(second);
    w.cluster.release_held();
    CHECK(third.get().one<int>() == 3);
    CHECK(w.take(request_kind::prepare).size() == 1);
}

TEST_CASE("cancelling a coroutine cancels what it awaits, then and later") {
    world w{1};
    const cql::session db = w.connect(w.config().io_threads(2));
    auto writing = write_after_failure(db);
    w.cluster.advance(20ms);
    CHECK(cancelled(writing) == cql::outcome::not_executed);
    w.cluster.advance(1s);
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "again");
}

TEST_CASE("cancelling when_all cancels those that are unfinished") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.add_fault({{.kind = request_kind::execute, .skip = 1}, hold{}});
    auto both = cql::when_all(std::array{db.execute(select_text, 1), db.execute(select_text, 2)});
    w.cluster.advance(100ms);
    both.cancel();
    const auto outcomes = both.get();
    CHECK(outcomes.at(0).has_value());
    CHECK(outcomes.at(1).error().code() == cql::errc::cancelled);
}

TEST_CASE("a stream that is cancelled stays where it was") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.add_fault({{.times = 1, .page = 3}, hold{}});
    auto keys = db.query<int>(cql::statement{"SELECT k FROM ks.t"}.page_size(10));
    std::multiset<int> seen;
    const auto take = [&](int key) { seen.insert(key); };
    auto reading = keys.for_each(take);
    w.cluster.advance(100ms);
    cancelled(reading);
    CHECK(seen.size() == 20);
    keys.for_each(take).get();
    CHECK(seen.size() == 40);
    CHECK(std::ranges::adjacent_find(seen) == seen.end());
}

TEST_CASE("every other wait can be cancelled") {
    world w{1};
    const cql::session db = w.connect(w.config().request_budget(10'000));
    w.cluster.add_fault({{}, hold{}});
    const std::string large(3000, 'x');
    std::array filling{db.execute(insert_text, 1, large), db.execute(insert_text, 1, large)};
    auto room = db.capacity();
    auto other_room = db.capacity();
    auto page = db.fill_page<int>(cql::statement{"SELECT k FROM ks.t"}, 5);
    auto trace = db.fetch_trace({.trace_id = cql::uuid::random()});
    auto connecting = cql::connect(w.config());
    const cql::session starting = cql::connect(w.config().connect_in_background()).get();
    w.cluster.advance(100ms);

    cancelled(room);
    cancelled(page);
    cancelled(trace);
    cancelled(connecting);
    auto readiness = starting.ready();
    cancelled(readiness);
    CHECK(!other_room.ready());
    cql::when_all(filling).cancel();
    other_room.get();
}
