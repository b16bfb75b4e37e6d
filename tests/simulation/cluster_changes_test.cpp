#include <algorithm>

#include "simulation/world.hpp"

using namespace test;

TEST_CASE("a node that joins gets traffic, by the pushed event alone") {
    world w{2};
    const cql::session db = w.connect(w.config().io_threads(GENERATE(1, 3)));
    node_events events{db};

    // Until the refresh interval is up, there are heartbeats and no query.
    w.cluster.advance(4min);
    CHECK(w.take(request_kind::query).empty());

    const std::size_t joined = w.cluster.join();
    w.cluster.advance(500ms);
    CHECK(events.take() == lines{"added 127.0.0.3", "up 127.0.0.3"});
    CHECK(db.metadata().nodes().size() == 3);
    for (int k = 0; k < 40; ++k)
        CHECK(db.execute(select_text, k).get().one<std::string>() == std::to_string(k));
    CHECK(std::ranges::count(w.take_coordinators(), joined) > 3);
}

TEST_CASE("the control connection moves on when its node stops, and misses nothing") {
    world w{3, 3};
    const cql::session db = w.connect();
    node_events events{db};

    w.cluster.stop(0);
    w.cluster.join();
    for (int k = 0; k < 40; ++k) CHECK(db.execute(select_text, k).get().size() == 1);
    w.cluster.advance(1min);
    CHECK(events.take() == lines{"down 127.0.0.1", "added 127.0.0.4", "up 127.0.0.4"});

    // Sooner than the reconnection schedule, which is at ten seconds by now.
    w.cluster.start(0);
    w.cluster.advance(100ms);
    CHECK(events.take() == lines{"up 127.0.0.1"});
}

TEST_CASE("a subscription ends with its scope, and a handler may throw") {
    world w{2};
    const cql::session db = w.connect();
    int events = 0;
    const cql::subscription throwing =
        db.on_event([](const cql::event&) { throw std::runtime_error{"secret"}; });
    cql::subscription watching = db.on_event([&](const cql::event&) { ++events; });
    w.cluster.stop(1);
    w.cluster.advance(1s);
    watching.reset();
    w.cluster.start(1);
    w.cluster.advance(20s);
    CHECK(events == 1);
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

TEST_CASE("a cluster that returns at new addresses is found by its name, and the old ones are forgotten") {
    const std::size_t size = GENERATE(3, 8);
    world w{size, 3};
    const auto addresses = [&] {
        // The first refuses connections, as when a name has an IPv6 address that the nodes do not listen on.
        std::vector all{*cql::inet::parse("::1")};
        for (std::size_t node = 0; node < size; ++node) all.push_back(w.cluster.endpoint(node).address);
        return all;
    };
    w.cluster.set_host("db.test", addresses());
    const cql::session db =
        w.connect(w.config().contact_points({"db.test:" + std::to_string(w.cluster.endpoint(0).port)}));
    const cql::metadata before = db.metadata();

    for (std::size_t node = 0; node < size; ++node) w.cluster.stop(node);
    w.cluster.advance(5min);
    for (std::size_t node = 0; node < size; ++node) w.cluster.change_address(node);
    w.cluster.set_host("db.test", addresses());
    CHECK(db.ready().wait_for(10100ms));
    read_all(db);

    const cql::metadata after = db.metadata();
    CHECK(std::ranges::equal(before.nodes(), after.nodes(), {}, &cql::node::host_id, &cql::node::host_id));
    const cql::testing::node_options at_old_address{
        .token_count = 0,
        .address = before.nodes().front().endpoint.address,
        .advertised = cql::endpoint{*cql::inet::parse("127.9.9.9"), 1}};
    w.cluster.withhold_events();
    const std::size_t bystander = w.cluster.join(at_old_address);
    w.cluster.advance(1min);
    CHECK(std::ranges::count(w.cluster.take_requests(), bystander, &cql::testing::received_request::node) ==
          0);
}

TEST_CASE("a node that returns at a new address is the same node") {
    const std::size_t moving = GENERATE(0, 2);  // The first has the control connection.
    const bool announced = GENERATE(true, false);
    world w;
    const cql::session db = w.connect();
    w.readers(db);
    for (int k = 0; k < 40; ++k) db.execute(select_text, k).get();
    const std::vector<std::size_t> owners = w.take_coordinators();
    node_events events{db};

    const cql::endpoint old_address = w.cluster.endpoint(moving);
    w.cluster.withhold_events(!announced);
    w.cluster.change_address(moving);
    w.cluster.advance(2s);
    CHECK(events.take() ==
          lines{"down " + to_string(old_address.address), "moved 127.0.0.4", "up 127.0.0.4"});
    for (const auto late :
         {cql::testing::node_event::up, cql::testing::node_event::down, cql::testing::node_event::removed})
        w.cluster.send_event(late, old_address);
    w.cluster.advance(1min);

    CHECK(events.take().empty());
    CHECK(db.metadata().nodes().size() == 3);
    read_all(db);
    w.take();
    read_all(db);
    CHECK(w.take_coordinators() == owners);
}

TEST_CASE("events are hints: a false one changes nothing, and a missing one is not needed") {
    world w{3, 3};
    const cql::session db = w.connect();
    node_events events{db};
    for (const auto lie : {cql::testing::node_event::down, cql::testing::node_event::removed}) {
        for (const std::size_t node : {1, 2}) w.cluster.send_event(lie, w.cluster.endpoint(node));
        w.cluster.advance(1s);
        CHECK(w.readers(db) == node_set{0, 1, 2});
    }
    CHECK(events.take().empty());

    w.cluster.withhold_events();
    w.cluster.stop(2);
    w.cluster.advance(1min);
    CHECK(w.readers(db) == node_set{0, 1});
    w.cluster.start(2);
    w.cluster.advance(10100ms);
    CHECK(w.readers(db) == node_set{0, 1, 2});
    CHECK(events.take() == lines{"down 127.0.0.3", "up 127.0.0.3"});
}

TEST_CASE("changes whose events were lost are found within the refresh interval") {
    world w{2};
    const cql::session db = w.connect(w.config().refresh_interval(1min));
    w.cluster.withhold_events();
    w.cluster.join();
    w.connect().execute("CREATE TABLE ks.unannounced (k int PRIMARY KEY)").get();
    w.cluster.advance(50s);
    CHECK(db.metadata().nodes().size() == 2);
    w.cluster.advance(11s);
    CHECK(db.metadata().nodes().size() == 3);
    CHECK(db.metadata().table("ks", "unannounced"));

    w.take();
    w.cluster.advance(2min);
    CHECK(w.take(request_kind::query).size() == 4);
}

TEST_CASE("a storm of events costs a bounded number of readings, and does not put them off") {
    world w{2};
    const cql::session db = w.connect();
    const std::size_t log_size = w.log.text().size();
    const cql::endpoint gone{*cql::inet::parse("127.0.0.77"), 9042};
    const cql::schema_change altered{cql::schema_change::verb::updated, cql::schema_change::object::table,
                                     "ks", "t"};
    for (int tick = 0; tick < 500; ++tick) {
        for (int i = 0; i < 20; ++i) w.cluster.send_event(cql::testing::node_event::removed, gone);
        w.cluster.send_event(altered);
        w.cluster.send_event(tick % 2 == 0 ? cql::testing::node_event::down : cql::testing::node_event::up,
                             w.cluster.endpoint(1));
        if (tick == 250) w.cluster.join();
        if (tick == 360) CHECK(db.metadata().nodes().size() == 3);
        w.cluster.advance(10ms);
    }
    w.cluster.join();
    w.cluster.advance(1100ms);
    CHECK(db.metadata().nodes().size() == 4);
    CHECK(db.metadata().table("ks", "t"));
    CHECK(w.cluster.take_requests().size() < 150);
    CHECK(w.log.text().size() < log_size + 1000);
}

TEST_CASE("a control node that stops answering is left, and the next one tells what was missed") {
    world w{3, 3};
    const cql::session db = w.connect();
    const cql::session other = w.connect(w.config().contact_points({to_string(w.cluster.endpoint(1))}));
    w.cluster.add_fault({{.node = 0, .text_contains = "SELECT * FROM system"}, cql::testing::drop_reply{}});
    w.cluster.join();
    other.execute("CREATE TABLE ks.missed (k int PRIMARY KEY)").get();
    CHECK(db.metadata().nodes().size() == 3);

    for (int second = 0; second < 30; ++second) {
        w.cluster.advance(1s);
        auto read = db.execute(select_text, 1);
        CHECK((read.wait_for(10ms) && read.try_get()));
    }
    CHECK(db.metadata().nodes().size() == 4);
    CHECK(db.metadata().table("ks", "missed"));
    other.execute("CREATE TABLE ks.heard (k int PRIMARY KEY)").get();
    w.cluster.advance(1s);
    CHECK(db.metadata().table("ks", "heard"));
}

TEST_CASE("a change to a large ring is worked out beside the loop, and the session may close meanwhile") {
    world w{{.nodes = std::vector<cql::testing::node_options>(3, {.token_count = 1500})}};
    const cql::session db = w.connect();
    w.cluster.join({.token_count = 1500});
    w.cluster.advance(1s);
    CHECK(w.readers(db).contains(3));

    w.cluster.join();
    w.cluster.advance(50ms + GENERATE(1, 2, 3, 4, 5, 6) * 1ms);
    CHECK(db.close().wait_for(10ms));
}

TEST_CASE("a session can start before its cluster") {
    world w{2, 2};
    for (const std::size_t node : {0, 1}) w.cluster.stop(node);
    const cql::session db = cql::connect(w.config().connect_in_background().io_threads(2)).get();
    node_events events{db};
    CHECK(!db.is_ready());
    CHECK(db.metadata().nodes().empty());
    auto ready = db.ready();
    check_error(failure_of(db.execute(insert_text, 1, "early")), cql::errc::no_node_available,
                {"127.0.0.1", "refused"});
    w.cluster.advance(1h);
    CHECK(!ready.ready());

    auto waiting = db.execute(insert_text, 1, "patient");
    for (const std::size_t node : {0, 1}) w.cluster.start(node);
    ready.get();
    CHECK(db.is_ready());
    waiting.get();
    w.cluster.advance(1s);
    CHECK(events.take().size() == 4);
    CHECK(w.log.text().find("waiting for the cluster") == w.log.text().rfind("waiting for the cluster"));

    for (const std::size_t node : {0, 1}) w.cluster.stop(node);
    w.cluster.advance(10ms);
    CHECK(!db.is_ready());
    auto never = db.ready();
    db.close().get();
    check_error(failure_of(std::move(never)), cql::errc::closed);
}

TEST_CASE("a session in the background waits for its keyspace, but not for a datacenter that is misspelt") {
    world w{1};
    const cql::session early = cql::connect(w.config().connect_in_background().keyspace("later")).get();
    CHECK(!early.ready().wait_for(1min));
    w.connect()
        .execute(
            "CREATE KEYSPACE later WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
        .get();
    CHECK(early.ready().wait_for(11s));

    const cql::session lost = cql::connect(w.config().connect_in_background().local_datacenter("DC1")).get();
    auto request = lost.execute(select_text, 1);
    REQUIRE(request.wait_for(1s));
    check_error(failure_of(std::move(request)), cql::errc::bad_config, {"DC1", "dc1"});
    check_error(failure_of(lost.ready()), cql::errc::bad_config);
}
