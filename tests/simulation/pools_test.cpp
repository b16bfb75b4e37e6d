#include <algorithm>

#include "simulation/world.hpp"

using namespace test;
using cql::testing::hold;

namespace {

class every_minute final : public cql::reconnection_policy {
public:
    std::chrono::nanoseconds delay(std::size_t, cql::policy_context&) override { return 1min; }
};

}  // namespace

TEST_CASE("a pool has as many connections as it is told, uses them all, and replaces a lost one") {
    world w{1};
    const cql::session db = w.connect(w.config().connections_per_node(3).requests_per_connection(2));
    node_events events{db};
    w.on_execute(hold{}, 6);
    std::vector<cql::future<cql::result>> reads(7);
    for (auto& each : reads) each = db.execute(select_text, 1);
    w.cluster.advance(100ms);
    std::multiset<std::size_t> connections;
    for (const auto& request : w.take()) connections.insert(request.connection);
    CHECK(connections.size() == 6);
    CHECK(connections.count(*connections.begin()) == 2);
    CHECK(db.metrics().queued == 1);
    w.cluster.release_held();
    for (auto& each : reads) each.get();

    w.on_execute(cql::testing::close_connection{});
    CHECK(db.execute(select_text, 1).wait_for(10ms));
    CHECK(w.metrics_of(db, 0).connections == 2);
    w.cluster.advance(1s);
    CHECK(w.metrics_of(db, 0).connections == 3);
    CHECK(events.take().empty());
}

TEST_CASE("a node that loses one answer in ten does not use up the stream ids") {
    world w{1};
    const cql::session db = w.connect(w.config().requests_per_connection(16).timeout(1s));
    w.cluster.add_fault({{.text_contains = "AS lost"}, cql::testing::drop_reply{}});
    std::vector<cql::future<cql::result>> lost;
    std::uint64_t most_orphans = 0;
    for (int round = 0; round < 100; ++round) {
        lost.push_back(db.execute("SELECT v AS lost FROM ks.t"));
        for (int k = 0; k < 9; ++k) CHECK(db.execute(select_text, k).wait_for(20ms));
        w.cluster.advance(500ms);
        most_orphans = std::max(most_orphans, w.metrics_of(db, 0).orphans);
    }
    for (const auto& each : cql::when_all(lost).get()) CHECK(each.error().code() == cql::errc::timeout);
    CHECK(most_orphans > 8);
    CHECK(most_orphans < 16);
    CHECK(w.metrics_of(db, 0).connections == 1);
}

TEST_CASE("requests that are cancelled on a healthy connection do not cost it") {
    world w{1};
    const cql::session db = w.connect();
    w.on_execute(cql::testing::delay{700ms}, std::nullopt);
    for (int wave = 0; wave < 6; ++wave) {
        std::vector<cql::future<cql::result>> reads(300);
        for (auto& each : reads) each = db.execute(select_text, 1);
        w.cluster.advance(50ms);
        cql::when_all(reads).cancel();
        w.cluster.advance(250ms);
        CHECK(w.metrics_of(db, 0).orphans >= 300);
    }
    w.cluster.advance(5s);
    CHECK(w.metrics_of(db, 0).orphans == 0);
    CHECK(w.take(request_kind::startup).empty());
}

TEST_CASE("a silent node is found out by heartbeats while the client is idle, and no handshake is trusted") {
    world w{2, 2};
    const cql::session db = w.connect(w.config().consistency(cql::consistency::one));
    node_events events{db};

    w.cluster.add_fault({{.node = 1}, hold{}});
    w.cluster.advance(29s);
    CHECK(events.take().empty());
    w.cluster.advance(6100ms);
    CHECK(events.take() == lines{"down 127.0.0.2"});
    for (int second = 0; second < 20; ++second) {
        CHECK(w.readers(db) == node_set{0});
        w.cluster.advance(1s);
    }
    CHECK(events.take().empty());
}

TEST_CASE("a silent node is found out sooner while it owes answers") {
    world w{2, 2};
    const cql::session db =
        w.connect(w.config().load_balancing(cql::round_robin()).speculation(cql::no_speculation()));
    node_events events{db};
    w.cluster.partition(1);
    std::vector<cql::future<cql::result>> reads;
    std::vector<cql::future<cql::result>> writes;
    for (int tick = 0; tick < 71; ++tick) {
        for (int twice = 0; twice < 2; ++twice) reads.push_back(db.execute(select_text, 1));
        for (int twice = 0; twice < 2; ++twice) writes.push_back(db.execute(insert_text, 1, "1"));
        w.cluster.advance(100ms);
    }
    CHECK(events.take() == lines{"down 127.0.0.2"});
    for (auto& each : reads) CHECK((each.ready() && each.try_get()));
    std::size_t lost = 0;
    for (auto& each : writes) {
        REQUIRE(each.ready());
        if (const auto written = each.try_get();
            !written && written.error().outcome() == cql::outcome::unknown)
            ++lost;
    }
    CHECK(lost >= 70);
}

TEST_CASE("a node that is slow over one request keeps its connection") {
    world w{1};
    const cql::session db = w.connect();
    w.on_execute(cql::testing::delay{1min});
    db.execute(cql::statement{insert_text, 1, "slow"}.timeout(2min)).get();
    CHECK(w.take(request_kind::startup).empty());
}

TEST_CASE("a busy node is passed over but stays up, and past the budget nothing more is held") {
    world w{2, 2};
    const cql::session db = w.connect(
        w.config().requests_per_connection(4).request_budget(50'000).load_balancing(cql::round_robin()));
    node_events events{db};
    w.cluster.add_fault({{.node = 0, .kind = request_kind::execute}, hold{}});
    std::vector<cql::future<cql::result>> writes(40);
    for (auto& each : writes) each = db.execute(insert_text, 1, "1");
    w.cluster.advance(1s);
    CHECK(std::ranges::count(writes, true, &cql::future<cql::result>::ready) == 36);

    w.cluster.add_fault({{.kind = request_kind::execute}, hold{}});
    for (int i = 0; i < 2000; ++i) writes.push_back(db.execute(insert_text, 1, "1"));
    w.cluster.advance(1s);
    const cql::metrics full = db.metrics();
    CHECK(full.request_bytes <= 50'000);
    CHECK(full.queued > 50);
    CHECK(full.queued + full.errors.at(cql::errc::overloaded) == 2000 - 4);

    cql::when_all(writes).get();
    CHECK(db.metrics().errors.at(cql::errc::timeout) >= full.queued);
    CHECK(db.metrics().queued == 0);
    CHECK(db.metrics().request_bytes == 0);
    CHECK(events.take().empty());
}

TEST_CASE("statements that nobody waits for any more are not kept for preparing") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.stop(0);
    w.cluster.advance(10ms);
    for (int i = 0; i < 500; ++i)
        failure_of(db.execute(
            cql::statement{"SELECT v FROM ks.t WHERE k = ? LIMIT " + std::to_string(i + 1), 1}.timeout(1ms)));
    CHECK(db.metrics().queued < 20);
}

TEST_CASE("a reconnection policy of the user's own decides when a node is dialled again") {
    world w{1};
    const bool patient = GENERATE(false, true);
    const cql::session db =
        w.connect(patient ? w.config().reconnection(cql::make_policy<every_minute>()) : w.config());
    w.cluster.stop(0);
    w.cluster.advance(1s);
    w.cluster.start(0);

    w.cluster.advance(58s);
    CHECK(w.take(request_kind::startup).empty() == patient);
    w.cluster.advance(2s);
    CHECK(w.take(request_kind::startup).empty() == !patient);
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "1");
}

TEST_CASE("the built-in reconnection policies space their attempts as they say") {
    world w{2};
    const bool constant = GENERATE(true, false);
    w.connect(w.config().reconnection(constant ? cql::constant_reconnection(3s)
                                               : cql::exponential_reconnection(1s, 8s)));
    w.cluster.add_fault({{.node = 1, .kind = request_kind::options}, cql::testing::close_connection{}});
    w.cluster.advance(2min);
    auto tries = w.take(request_kind::options);
    std::erase_if(tries, [](const auto& each) { return each.node != 1; });
    REQUIRE(tries.size() > 10);

    std::set<std::chrono::milliseconds> late_gaps;
    for (std::size_t i = 1; i < tries.size(); ++i) {
        const auto gap = std::chrono::floor<std::chrono::milliseconds>(tries[i].at - tries[i - 1].at);
        const std::chrono::milliseconds full = constant ? 3s : 1s * (1 << std::min<std::size_t>(i - 1, 3));
        CHECK(gap >= (constant ? full : full / 2));
        CHECK(gap <= full + 20ms);
        if (i > 4) late_gaps.insert(gap / 100 * 100);
    }
    CHECK((late_gaps.size() > 3) == !constant);
}

TEST_CASE("requests that wait for one node do not hold up those behind them") {
    world w{2, 2};
    const cql::session db =
        w.connect(w.config().requests_per_connection(2).consistency(cql::consistency::one));
    const cql::node stuck = w.metrics_of(db, 1).node;
    if (GENERATE(true, false)) {
        w.cluster.stop(1);
    } else {
        w.cluster.add_fault({{.node = 1, .kind = request_kind::execute}, hold{}});
    }
    w.cluster.advance(1s);
    std::vector<cql::future<cql::result>> pinned(40);
    for (auto& each : pinned) each = db.execute(cql::statement{select_text, 1}.route_to(stuck));
    std::vector<cql::future<cql::result>> others(20);
    for (auto& each : others) each = db.execute(select_text, 1);
    auto all = cql::when_all(others);
    REQUIRE(all.wait_for(200ms));
    for (const auto& each : all.get()) CHECK(each.has_value());
    cql::when_all(pinned).cancel();
}
