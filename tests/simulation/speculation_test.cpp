#include "simulation/world.hpp"

using namespace test;
using cql::testing::delay;
using cql::testing::hold;

TEST_CASE("by default an idempotent request tries one more node after two seconds") {
    world w{3, 3};
    const cql::session db = w.connect();
    w.on_execute(hold{});
    auto read = db.execute(select_text, 1);
    CHECK(!read.wait_for(1999ms));
    REQUIRE(read.wait_for(10ms));
    const cql::result answer = read.get();
    CHECK(answer.one<std::string>() == "1");
    CHECK(answer.info().speculations == 1);
    CHECK(answer.info().attempts == 1);
    CHECK(distinct(w.take_coordinators()).size() == 2);

    w.on_execute(hold{}, 2);
    const cql::error late = failure_of(db.execute(select_text, 1));
    check_error(late, cql::errc::timeout);
    CHECK(late.attempts().size() == 2);
    w.cluster.release_held();
    read_all(db);
}

TEST_CASE("a schema change is not sent twice, even when all statements count as idempotent") {
    world w;
    const cql::session db = w.connect(w.config().idempotent());
    w.cluster.add_fault({{.text_contains = "CREATE"}, delay{5s}});
    db.execute("CREATE TABLE ks.once (k int PRIMARY KEY)").get();
    CHECK(db.metrics().speculations == 0);
}

TEST_CASE("when speculation finds no node, or fails, the first attempt still counts") {
    world w{2, 2};
    const cql::session db = w.connect(
        w.config().consistency(cql::consistency::one).speculation(cql::constant_speculation(10ms, 3)));
    const int second = GENERATE(0, 1, 2);
    if (second == 0) w.cluster.stop(1);
    w.cluster.advance(1s);
    w.on_execute(delay{1s});
    if (second == 1) w.on_execute(server_says(cql::errc::read_failure));
    if (second == 2) w.on_execute(delay{3s});

    int completions = 0;
    db.execute(select_text, 1).then([&](const cql::expected<cql::result>& answer) {
        completions += answer->one<std::string>() == "1" ? 1 : 100;
    });
    w.cluster.advance(1100ms);
    CHECK(completions == 1);
    w.cluster.advance(1min);
    CHECK(completions == 1);
    CHECK(w.take().size() == (second == 0 ? 1 : 2));
}

TEST_CASE("a speculative attempt prepares its statement if it must, and a PREPARE speculates too") {
    world w{2, 2};
    const cql::session db = w.connect();
    w.on_execute(hold{});
    w.on_execute(server_says(cql::errc::unprepared));
    CHECK(db.execute(select_text, 1).wait_for(2100ms));
    w.cluster.add_fault({{.kind = request_kind::prepare, .times = 1}, hold{}});
    CHECK(db.prepare("SELECT k FROM ks.t").wait_for(2100ms));
}

TEST_CASE("the wait for room does not count towards speculation") {
    world w{2, 2};
    const cql::session db = w.connect(w.config().requests_per_connection(1));
    w.on_execute(delay{3s}, 2);
    w.on_execute(delay{1500ms});
    std::array blockers{db.execute(insert_text, 1, "1"), db.execute(insert_text, 1, "1")};
    CHECK(db.execute(select_text, 1).get().info().speculations == 0);
    cql::when_all(blockers).get();
}

TEST_CASE("percentile speculation follows how long answers take") {
    world w{3, 3};
    const cql::session db = w.connect(w.config().speculation(cql::percentile_speculation(90)));
    const auto usual = GENERATE(20ms, 200ms);
    w.on_execute(delay{usual}, 1200);
    for (int round = 0; round < 30; ++round) read_all(db);
    w.cluster.clear_faults();

    w.on_execute(hold{});
    auto read = db.execute(select_text, 1);
    CHECK(!read.wait_for(usual));
    CHECK(read.wait_for(usual / 2));
}

TEST_CASE("speculation does not double the load of a cluster that is slow all over") {
    world w{3, 3};
    const cql::session db = w.connect();
    w.on_execute(delay{3s}, std::nullopt);
    std::vector<cql::future<cql::result>> reads(1000);
    for (auto& each : reads) each = db.execute(select_text, 1);
    for (const auto& each : cql::when_all(reads).get()) CHECK(each.has_value());
    CHECK(w.take().size() < 1220);
}
