#include "simulation/world.hpp"

using namespace test;

namespace {

/// Each node event as text, such as `up 127.0.0.2`.
cql::subscription record_events(const cql::session& db, std::vector<std::string>& into) {
    return db.on_event([&into](const cql::event& news) {
        const auto* const node = std::get_if<cql::node_change>(&news);
        constexpr std::array verbs{"added ", "removed ", "up ", "down "};
        if (node)
            into.push_back(verbs.at(static_cast<std::size_t>(node->change)) +
                           to_string(node->node.endpoint.address));
    });
}

}  // namespace

TEST_CASE("a node that joins gets traffic, by the pushed event alone") {
    world w{2};
    const cql::session db = w.connect(w.config().io_threads(GENERATE(1, 3)));
    std::vector<std::string> events;
    const cql::subscription watching = record_events(db, events);

    // Nothing polls: an idle hour brings heartbeats, and no query.
    w.cluster.advance(1h);
    CHECK(w.take(request_kind::query).empty());

    const std::size_t joined = w.cluster.join();
    w.cluster.advance(500ms);
    CHECK(events == std::vector<std::string>{"added 127.0.0.3", "up 127.0.0.3"});
    CHECK(db.metadata().nodes().size() == 3);
    for (int k = 0; k < 40; ++k)
        CHECK(db.execute(select_text, k).get().one<std::string>() == std::to_string(k));
    CHECK(std::ranges::count(w.take_coordinators(), joined) > 3);
}

TEST_CASE("the control connection moves on when its node stops, and misses nothing") {
    world w{3, 3};
    const cql::session db = w.connect();
    std::vector<std::string> events;
    const cql::subscription watching = record_events(db, events);

    w.cluster.stop(0);
    w.cluster.join();
    for (int k = 0; k < 40; ++k) CHECK(db.execute(select_text, k).get().size() == 1);
    w.cluster.advance(1min);
    CHECK(events == std::vector<std::string>{"down 127.0.0.1", "added 127.0.0.4", "up 127.0.0.4"});

    // Sooner than the reconnection schedule, which is at ten seconds by now.
    w.cluster.start(0);
    w.cluster.advance(100ms);
    CHECK(events.back() == "up 127.0.0.1");
}

TEST_CASE("a subscription ends with its scope, and a handler may throw") {
    world w{2};
    const cql::session db = w.connect();
    std::vector<std::string> events;
    const cql::subscription throwing =
        db.on_event([](const cql::event&) { throw std::runtime_error{"secret"}; });
    cql::subscription watching = record_events(db, events);
    w.cluster.stop(1);
    w.cluster.advance(1s);
    watching.reset();
    w.cluster.start(1);
    w.cluster.advance(20s);
    CHECK(events == std::vector<std::string>{"down 127.0.0.2"});
    CHECK_THAT(w.log.text(),
               contains("is down: connection lost") && !contains("is down: Connection refused"));
    CHECK_THAT(w.log.text(), contains("an event handler threw") && !contains("secret"));
}

TEST_CASE("requests wait out an outage, or say that no node could be reached") {
    world w{1};
    const cql::session db = w.connect();
    w.cluster.stop(0);
    w.cluster.advance(50ms);

    const cql::error failure = failure_of(db.execute(cql::statement{insert_text, 1, "lost"}.timeout(1s)));
    check_error(failure, cql::errc::no_node_available, {"within 1s", "127.0.0.1", "refused"});
    CHECK(failure.outcome() == cql::outcome::not_executed);

    auto waiting = db.execute(insert_text, 1, "patient");
    w.cluster.advance(2s);
    w.cluster.start(0);
    waiting.get();
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "patient");
}

TEST_CASE("the protocol version is the highest that both sides speak, unless it is fixed") {
    const auto highest = GENERATE(cql::protocol_version::v4, cql::protocol_version::v5);
    world w{{.nodes = {{}, {}}, .max_protocol = highest}};
    w.connect().execute(select_text, 1).get();
    CHECK(w.take().at(0).version == highest);
    w.connect(w.config().protocol(cql::protocol_version::v4)).execute(select_text, 1).get();
    CHECK(w.take().at(0).version == cql::protocol_version::v4);

    if (highest == cql::protocol_version::v4) {
        check_error(failure_of(cql::connect(w.config().protocol(cql::protocol_version::v5))),
                    cql::errc::unsupported_protocol, {"v5"});
    }
}

TEST_CASE("a server without system.peers_v2 is discovered through system.peers") {
    world w;
    w.cluster.add_fault({{.text_contains = "peers_v2"}, server_says(cql::errc::invalid_query)});
    const cql::metadata cluster = w.connect().metadata();
    for (std::size_t i = 0; i < 3; ++i)
        CHECK(std::ranges::count(cluster.nodes(), w.cluster.endpoint(i), &cql::node::endpoint) == 1);
}

TEST_CASE("connecting fails with the cause when a host is unknown or silent") {
    world w{1};
    check_error(failure_of(cql::connect(w.config().contact_points({"db.invalid"}))), cql::errc::unknown_host,
                {"\"db.invalid\""});

    w.cluster.add_fault({{.kind = request_kind::startup}, cql::testing::hold{}});
    auto connecting = cql::connect(w.config());
    CHECK(!connecting.wait_for(4900ms));
    REQUIRE(connecting.wait_for(200ms));
    check_error(failure_of(std::move(connecting)), cql::errc::connect_failed, {"no CQL handshake within 5s"});
}

TEST_CASE("a node that falls silent is found out by heartbeats") {
    world w{2, 2};
    const cql::session db = w.connect(w.config().consistency(cql::consistency::one));
    std::vector<std::string> events;
    const cql::subscription watching = record_events(db, events);

    w.cluster.add_fault({{.node = 1}, cql::testing::hold{}});
    w.cluster.advance(29s);
    CHECK(events.empty());
    w.cluster.advance(7s);
    CHECK(events == std::vector<std::string>{"down 127.0.0.2"});
    for (int k = 0; k < 10; ++k) db.execute(select_text, k).get();
    CHECK(w.take_coordinators() == std::vector<std::size_t>(10, 0));
}

TEST_CASE("a schema change waits for agreement, but succeeds without it") {
    world w;
    const cql::session db = w.connect();
    w.cluster.stop(2);
    w.cluster.advance(1s);
    CHECK(db.execute("CREATE TABLE ks.agreed (k int PRIMARY KEY)").get().info().schema_agreed);

    w.cluster.add_fault(
        {{.text_contains = "SELECT host_id, schema_version"}, server_says(cql::errc::server_overloaded)});
    auto creating = db.execute("CREATE TABLE ks.doubted (k int PRIMARY KEY)");
    CHECK(!creating.wait_for(9s));
    CHECK(db.execute("SELECT key FROM system.local").wait_for(100ms));
    CHECK(!creating.get().info().schema_agreed);
    CHECK(db.metadata().table("ks", "doubted"));
}

TEST_CASE("a passing error does not make the driver give up on system.peers_v2") {
    world w;
    w.cluster.add_fault(
        {{.text_contains = "system_schema.columns", .times = 1}, server_says(cql::errc::server_overloaded)});
    const cql::session db = w.connect(
        w.config().contact_points({to_string(w.cluster.endpoint(0)), to_string(w.cluster.endpoint(1))}));
    w.cluster.join();
    w.cluster.advance(1s);
    CHECK(std::ranges::count(w.take(request_kind::query), "SELECT * FROM system.peers_v2",
                             &cql::testing::received_request::text) == 1);
}
