#include <algorithm>
#include <set>

#include "simulation/world.hpp"

using namespace test;
using cql::testing::hold;

namespace {

cql::future<std::string> read_twice(cql::session db, int k) {
    const cql::result first = co_await db.execute(select_text, k);
    const cql::result second = co_await db.execute(select_text, k + 1);
    co_return first.one<std::string>() + second.one<std::string>();
}

struct own_worker {
    cql::future<void> work;
};

cql::future<void> work_for([[maybe_unused]] std::shared_ptr<own_worker> owner, cql::session db, int reads) {
    for (int k = 0; k < reads; ++k) co_await db.execute(select_text, k);
}

cql::future<void> fail_many_times_at_once(cql::session db, int& failures) {
    for (int i = 0; i < 20'000; ++i) {
        try {
            co_await db.execute(select_text, "not a number");
        } catch (const cql::error&) {
            ++failures;
        }
    }
}

cql::future<std::size_t> await_everything(cql::session db) {
    std::vector<cql::future<std::string>> reads;
    reads.push_back(read_twice(db, 1));
    reads.push_back(read_twice(db, 3));
    const auto both = co_await cql::when_all(reads);
    const cql::prepared select = co_await db.prepare(select_text);
    cql::future<cql::result> named = db.execute(select.bind(5));
    const cql::result fifth = co_await named;
    const auto keys = co_await db.query<int>("SELECT k FROM ks.t").collect();
    co_await db.capacity();
    co_await db.close();
    if (*both[0] + *both[1] + fifth.one<std::string>() != "12345") throw std::logic_error{"wrong rows"};
    co_return keys.size();
}

}  // namespace

TEST_CASE("a late answer never reaches another request") {
    world w{1};
    const cql::session db = w.connect();
    w.on_execute(hold{});
    auto slow = db.execute(cql::statement{select_text, 1}.timeout(1s));
    CHECK(!slow.wait_for(999ms));
    REQUIRE(slow.wait_for(2ms));
    const cql::error late = failure_of(std::move(slow));
    check_error(late, cql::errc::timeout, {"within 1s", "127.0.0.1"});
    CHECK(late.outcome() == cql::outcome::unknown);

    w.on_execute(hold{}, 20);
    std::vector<cql::future<cql::result>> others;
    for (int k = 2; k < 22; ++k) others.push_back(db.execute(select_text, k));
    w.cluster.advance(100ms);
    w.cluster.release_held();
    for (int k = 2; k < 22; ++k) CHECK(others[k - 2].get().one<std::string>() == std::to_string(k));
}

TEST_CASE("a connection with too many unanswered requests is replaced, and its live ones finish") {
    world w{1};
    const cql::session db = w.connect();
    w.on_execute(hold{}, 301);
    auto patient = db.execute(select_text, 7);
    std::vector<cql::future<cql::result>> hasty(300);
    for (auto& each : hasty) each = db.execute(cql::statement{select_text, 1}.timeout(1s));
    for (const auto& each : cql::when_all(hasty).get()) CHECK(each.error().code() == cql::errc::timeout);

    const std::size_t old_connection = w.take().at(0).connection;
    w.cluster.advance(1100ms);
    db.execute(select_text, 1).get();
    CHECK(w.take().at(0).connection != old_connection);
    w.cluster.release_held();
    CHECK(patient.get().one<std::string>() == "7");
}

TEST_CASE("requests wait for a free stream in order, and the wait counts against their deadline") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(4));
    w.on_execute(hold{}, 4);
    std::vector<cql::future<cql::result>> writes(50);
    for (auto& each : writes) each = db.execute(insert_text, 1, "v");
    const cql::error waited = failure_of(db.execute(cql::statement{insert_text, 1, "never"}.timeout(1s)));
    check_error(waited, cql::errc::timeout, {"without being sent"});
    CHECK(waited.outcome() == cql::outcome::not_executed);
    CHECK(w.take().size() == 4);

    w.cluster.release_held();
    for (const auto& each : cql::when_all(writes).get()) CHECK(each.has_value());
    const auto rest = w.take();
    CHECK(rest.size() == 46);
    CHECK(std::ranges::is_sorted(rest, {}, &cql::testing::received_request::timestamp));
}

TEST_CASE("past the budget requests are refused, until capacity() says that there is room") {
    world w{1};
    const cql::session db = w.connect(w.config().request_budget(100'000));
    const std::string value(9'000, 'x');
    CHECK(db.capacity().ready());

    std::vector<cql::future<cql::result>> accepted(10);
    for (auto& each : accepted) each = db.execute(insert_text, 1, value);
    const cql::error refused = failure_of(db.execute(insert_text, 1, value));
    check_error(refused, cql::errc::overloaded, {"capacity()"});
    CHECK(refused.outcome() == cql::outcome::not_executed);
    check_error(failure_of(db.execute("INSERT INTO ks.t (v, k) VALUES (?, ?)", value, 1)),
                cql::errc::overloaded);
    check_error(failure_of(db.execute(insert_text, 1, std::string(50'000, 'x'))),
                cql::errc::request_too_large, {"half of the request_budget"});

    auto room = db.capacity();
    CHECK(!room.ready());
    room.get();
    db.execute(insert_text, 1, value).get();
    for (auto& each : accepted) each.get();
}

TEST_CASE("close fails what is left after its grace, each with the right outcome") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(1));
    w.on_execute(hold{});
    auto sent = db.execute(insert_text, 1, "sent");
    auto queued = db.execute(insert_text, 2, "queued");
    auto preparing = db.prepare("SELECT k FROM ks.t");
    auto closing = db.close(2s);
    check_error(failure_of(db.execute(select_text, 1)), cql::errc::closed);
    CHECK(!closing.wait_for(1900ms));
    closing.get();

    const cql::error interrupted = failure_of(std::move(sent));
    check_error(interrupted, cql::errc::closed);
    CHECK(interrupted.outcome() == cql::outcome::unknown);
    CHECK(queued.try_get().error().outcome() == cql::outcome::not_executed);
    check_error(failure_of(std::move(preparing)), cql::errc::closed);
    check_error(failure_of(db.capacity()), cql::errc::closed);

    bool called = false;
    db.execute(select_text, 1).then([&](const auto& answer) { called = !answer; });
    CHECK(called);
}

TEST_CASE("callers share one PREPARE, each with its own deadline, and a failure is not remembered") {
    world w{1};
    const cql::session db = w.connect();
    constexpr std::string_view text = "SELECT k FROM ks.t WHERE k = ?";
    w.cluster.add_fault({{.kind = request_kind::prepare, .times = 1}, server_says(cql::errc::unauthorized)});
    check_error(failure_of(db.execute(text, 1)), cql::errc::unauthorized);

    w.cluster.add_fault({{.kind = request_kind::prepare}, hold{}});
    auto hasty = db.execute(cql::statement{text, 0}.timeout(1s));
    std::vector<cql::future<cql::result>> patient(30);
    for (int k = 0; k < 30; ++k) patient[k] = db.execute(text, k);
    CHECK(hasty.try_get().error().outcome() == cql::outcome::not_executed);
    w.cluster.release_held();
    for (int k = 0; k < 30; ++k) CHECK(patient[k].get().one<int>() == k);
    db.prepare(text).get();
    CHECK(w.take(request_kind::prepare).size() == 2);
}

TEST_CASE("a node that forgot a statement is told again, but not for ever") {
    world w{2, 2};
    const cql::session db = w.connect();
    w.cluster.stop(1);
    w.cluster.start(1);
    w.cluster.advance(1s);
    std::vector<cql::future<cql::result>> writes(50);
    for (auto& each : writes) each = db.execute(insert_text, 1, "again");
    for (auto& each : writes) CHECK(each.get().info().attempts == 1);
    CHECK(w.take(request_kind::prepare).at(0).node == 1);

    w.on_execute(server_says(cql::errc::unprepared), std::nullopt);
    check_error(failure_of(db.execute(insert_text, 1, "never")), cql::errc::unprepared);
    CHECK(w.take().size() == 8);
}

TEST_CASE("a page that fails is an error, never the end of the rows, and can be asked for again") {
    world w{1};
    const cql::session db = w.connect();
    auto keys = db.query<int>(cql::statement{"SELECT k FROM ks.t"}.page_size(10));
    auto at = keys.begin();
    w.cluster.advance(100ms);
    w.cluster.add_fault({{.text_contains = "SELECT k", .times = 1}, server_says(cql::errc::read_failure)});

    std::multiset<int> seen;
    for (int row = 0; row < 19; ++row, ++at) seen.insert(*at);
    seen.insert(*at);
    check_error(failure_of([&] { return ++at; }), cql::errc::read_failure);
    REQUIRE(at != keys.end());
    for (++at; at != keys.end(); ++at) seen.insert(*at);
    CHECK(seen.size() == 40);
    CHECK(std::set<int>(seen.begin(), seen.end()).size() == 40);
}

TEST_CASE("a malformed answer closes its connection, and the session goes on") {
    const auto version = GENERATE(cql::protocol_version::v4, cql::protocol_version::v5);
    const auto bytes = [](std::initializer_list<int> values) {
        cql::blob all;
        for (const int each : values) all.push_back(static_cast<std::byte>(each));
        return all;
    };
    const std::vector<cql::testing::fault_action> faults{
        cql::testing::reply_raw{0x08, {}},                   // an empty RESULT
        cql::testing::reply_raw{0x08, bytes({0, 0, 0, 9})},  // of an unknown kind
        cql::testing::reply_raw{0x08,
                                bytes({0, 0, 0, 2, 0, 0, 0, 0, 127, 0, 0, 0})},  // with two billion columns
        cql::testing::reply_raw{0x02, {}},                                       // READY
        cql::testing::reply_raw{0x00, bytes({0, 0, 0x10, 0, 0, 0})},  // an error without its fields
        cql::testing::send_bytes{
            bytes({0x84, 0, 0, 1, 8, 0x7F, 0xFF, 0xFF, 0xFF})},  // a frame of two gigabytes
        cql::testing::send_bytes{
            bytes({0x84, 0, 0x70, 0, 8, 0, 0, 0, 4, 0, 0, 0, 1})},  // on a stream not in use
        cql::testing::send_bytes{
            cql::detail::to_blob(cql::detail::as_bytes("HTTP/1.1 400 Bad Request\r\n\r\n"))}};

    world w{1};
    const cql::session db = w.connect(w.config().protocol(version));
    for (const cql::testing::fault_action& fault : faults) {
        w.on_execute(fault);
        const cql::error failure = failure_of(db.execute(insert_text, 1, "1"));
        check_error(failure, cql::errc::malformed_message, {"127.0.0.1"});
        CHECK(failure.outcome() == cql::outcome::unknown);
        CHECK(db.execute(select_text, 2).get().one<std::string>() == "2");
        const auto requests = w.take();
        CHECK(requests.at(0).connection != requests.at(1).connection);
    }
}

TEST_CASE("an error on stream 0 completes no request") {
    world w{1};
    const cql::session db = w.connect(w.config().protocol(cql::protocol_version::v4));
    cql::blob overloaded(15);
    overloaded[0] = std::byte{0x84}, overloaded[8] = std::byte{6}, overloaded[11] = std::byte{0x10},
    overloaded[12] = std::byte{1};
    w.on_execute(cql::testing::send_bytes{overloaded});
    auto shed = db.execute(select_text, 1);
    CHECK(db.execute(select_text, 2).get().one<std::string>() == "2");
    check_error(failure_of(std::move(shed)), cql::errc::timeout);
    CHECK(db.execute(select_text, 3).get().one<std::string>() == "3");
}

TEST_CASE("a callback never runs inside the call that registers it, and may throw") {
    world w{1};
    const cql::session db = w.connect();
    auto finished = db.execute(select_text, 1);
    REQUIRE(finished.wait_for(1s));
    bool called = false;
    finished.then([&](const cql::expected<cql::result>&) {
        called = true;
        throw std::runtime_error{"secret"};
    });
    CHECK(!called);
    check_error(failure_of(std::move(finished)), cql::errc::invalid_argument, {"empty"});
    w.cluster.advance(1ms);
    CHECK(called);
    CHECK_THAT(w.log.text(), contains("a callback threw") && !contains("secret"));
}

TEST_CASE("a failure that nobody reads is logged, without the statement or the server's words") {
    world w{1};
    const cql::session db = w.connect();
    failure_of(db.execute("SELECT 'secret' FORM"));
    CHECK_THAT(w.log.text(), !contains("syntax error"));

    static_cast<void>(db.execute("INSERT INTO ks.t (k, v) VALUES ('secret', 'x')"));
    w.cluster.advance(1s);
    CHECK_THAT(w.log.text(),
               contains("nobody read this failure: invalid query (tried 127.0.0.1") && !contains("secret"));
}

TEST_CASE("coroutines await every kind of future") {
    world w;
    const cql::session db = w.connect();
    CHECK(read_twice(db, 8).get() == "89");
    check_error(failure_of(read_twice(db, 1000)), cql::errc::no_rows);

    int failures = 0;
    bool called = false;
    fail_many_times_at_once(db, failures).then([&](const cql::expected<void>& outcome) {
        called = outcome.has_value();
    });
    CHECK(failures == 20'000);
    CHECK(!called);
    w.cluster.advance(1ms);
    CHECK(called);

    CHECK(await_everything(db).get() == 40);
}

TEST_CASE("when_all keeps each outcome, in order") {
    world w;
    const cql::session db = w.connect();
    std::array futures{db.execute(select_text, 1), db.execute("nonsense"), db.execute(select_text),
                       db.execute(select_text, 4)};
    const auto outcomes = cql::when_all(futures).get();
    CHECK(outcomes.at(0)->one<std::string>() == "1");
    CHECK(outcomes.at(1).error().code() == cql::errc::syntax_error);
    CHECK(outcomes.at(2).error().code() == cql::errc::wrong_value_count);
    CHECK(outcomes.at(3)->one<std::string>() == "4");
    CHECK(cql::when_all(std::vector<cql::future<void>>{}).get().empty());
}

TEST_CASE("fetch_trace asks again until the trace is complete, and gives up at the timeout") {
    world w{1};
    const cql::session db = w.connect();
    auto never_written = db.fetch_trace({.trace_id = cql::uuid::random()});
    CHECK(!never_written.wait_for(10s));
    check_error(failure_of(std::move(never_written)), cql::errc::timeout, {"not complete"});
    CHECK(w.take().size() > 10);
}

TEST_CASE("a row that does not suit its type stops a stream for good, and no row is invented") {
    world w{1};
    const cql::session db = w.connect();
    const std::vector<int> order = db.query<int>("SELECT k FROM ks.t").collect().get();
    const std::size_t bad = GENERATE(2U, 6U);
    db.execute(insert_text, order[bad], std::nullopt).get();

    auto rows = db.query<std::tuple<int, std::string>>(cql::statement{"SELECT k, v FROM ks.t"}.page_size(6));
    std::size_t seen = 0;
    const auto read_on = [&] {
        for (const auto& [k, v] : rows) CHECK(k == order.at(seen++));
    };
    for (int tries = 0; tries < 3; ++tries) check_error(failure_of(read_on), cql::errc::null_value);
    CHECK(seen == bad);
}

TEST_CASE("a write that waited while its table was made anew is not sent with the old types") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(1));
    const cql::session other = w.connect();
    w.on_execute(hold{});
    auto blocking = db.execute(select_text, 1);
    auto waiting = db.execute(insert_text, 1, "8 bytes!");

    other.execute("DROP TABLE ks.t").get();
    other.execute("CREATE TABLE ks.t (k int PRIMARY KEY, v double)").get();
    other.prepare(insert_text).get();
    w.cluster.release_held();
    blocking.get();
    check_error(failure_of(std::move(waiting)), cql::errc::statement_changed);
    CHECK(other.execute("SELECT v FROM ks.t").get().size() == 0);
}

TEST_CASE("a statement's own timeout covers its PREPARE") {
    world w{1};
    const cql::session db = w.connect(w.config().timeout(50ms));
    w.cluster.add_fault({{.kind = request_kind::prepare}, hold{}});
    auto patient = db.execute(cql::statement{"SELECT k FROM ks.t WHERE k = ?", 1}.timeout(5s));
    w.cluster.advance(1s);
    w.cluster.release_held();
    CHECK(patient.get().one<int>() == 1);
    CHECK(w.take(request_kind::prepare).size() == 1);
}

TEST_CASE("a failure inside a dropped when_all is logged, and no name of a column is") {
    world w{1};
    const cql::session db = w.connect();
    static_cast<void>(cql::when_all(std::array{db.execute(select_text, 1), db.execute("nonsense")}));
    db.execute("SELECT v AS secret FROM ks.t LIMIT 1").then([](const auto& r) {
        static_cast<void>(r->template one<int>());
    });
    w.cluster.advance(1s);
    CHECK_THAT(w.log.text(), contains("nobody read this failure: syntax error") &&
                                 contains("a callback threw: type mismatch") && !contains("secret"));
}

TEST_CASE("a finished coroutine lets go of its parameters, even of one that holds its future") {
    world w{1};
    const cql::session db = w.connect();
    const int reads = GENERATE(0, 2);
    auto owner = std::make_shared<own_worker>();

    cql::future<void> untouched = work_for(owner, db, reads);
    w.cluster.advance(1s);
    CHECK(untouched.ready());
    CHECK(owner.use_count() == 1);

    owner->work = work_for(owner, db, reads);
    const std::weak_ptr<own_worker> watched = std::exchange(owner, nullptr);
    w.cluster.advance(1s);
    CHECK(watched.expired());
}
