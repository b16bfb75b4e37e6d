// What the driver makes of the system tables' rows about nodes and keyspaces.
#include <algorithm>
#include <map>

#include "simulation/world.hpp"

using namespace test;

namespace {

/// Rows of CQL literals, as a fault's answer. `null` is null.
cql::testing::reply_rows rows_of(const std::vector<std::pair<const char*, const char*>>& columns,
                                 const std::vector<std::vector<std::string>>& rows) {
    cql::testing::reply_rows made;
    for (const auto& [name, type] : columns)
        made.columns.push_back(
            {.keyspace = "system", .table = "any", .name = name, .type = cql::type::parse(type)});
    for (const auto& literals : rows) {
        auto& cells = made.rows.emplace_back(literals.size());
        for (std::size_t i = 0; i < literals.size(); ++i) {
            if (literals[i] != "null")
                cells[i] = cql::detail::to_blob(cql::value::parse(made.columns[i].type, literals[i]).bytes());
        }
    }
    return made;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
    return count;
}

}  // namespace

TEST_CASE("a peers row that is incomplete is skipped with its reason, until it is filled in") {
    world w{5};
    const auto id = [](char digit) { return std::string(8, digit) + "-0000-4000-8000-000000000000"; };
    w.cluster.add_fault(
        {{.text_contains = "peers_v2"},
         rows_of({{"peer", "inet"}, {"host_id", "uuid"}, {"native_address", "inet"}, {"data_center", "text"}},
                 {{"'127.0.0.2'", id('2'), "null", "null"},
                  {"'127.0.0.3'", "null", "'127.0.0.3'", "'dc1'"},
                  {"'127.0.0.4'", id('4'), "'127.0.0.4'", "null"},
                  {"'127.0.0.5'", id('5'), "'0.0.0.0'", "'dc1'"}})});
    const cql::session db = cql::connect(w.config()).get();
    w.cluster.send_event(cql::testing::node_event::moved, w.cluster.endpoint(4));
    CHECK(db.execute("CREATE TABLE ks.u (k int PRIMARY KEY)").get().info().schema_agreed);
    w.cluster.advance(1min);

    node_set dialled;
    for (const auto& request : w.cluster.take_requests()) dialled.insert(request.node);
    CHECK(dialled == node_set{0, 4});
    for (const char* const reason :
         {"127.0.0.2: its native_address", "127.0.0.3: its host_id", "127.0.0.4: its data_center"})
        CHECK(occurrences(w.log.text(), reason) == 1);

    w.cluster.clear_faults();
    w.cluster.advance(5min);
    CHECK(db.metadata().nodes().size() == 5);
    CHECK(w.metrics_of(db, 1).connections == 1);
}

TEST_CASE("a node without tokens coordinates, and is no replica") {
    world w{{.nodes = {{}, {}, {.token_count = 0}}}, 2};
    const std::size_t contact = GENERATE(0, 2);
    const cql::session db = w.connect(w.config().contact_points({to_string(w.cluster.endpoint(contact))}));
    CHECK(db.metadata().nodes().size() == 3);
    CHECK(w.readers(db) == node_set{0, 1});
    for (int i = 0; i < 3; ++i) db.execute("SELECT k FROM ks.t").get();
    CHECK(std::ranges::count(w.take(request_kind::query), 2U, &cql::testing::received_request::node) == 1);
    CHECK_THAT(w.log.text(), !contains("ignoring"));
}

TEST_CASE("behind NAT the translator sees only what nodes advertise, and only what it gives is dialled") {
    // Two share an address, so only the port tells their events apart.
    const auto inside = [](const char* address, std::uint16_t port) {
        return cql::endpoint{*cql::inet::parse(address), port};
    };
    const std::vector advertised{inside("10.0.0.1", 9001), inside("10.0.0.2", 9002),
                                 inside("10.0.0.2", 9003)};
    cql::testing::cluster cluster{{.nodes = {{.advertised = advertised[0]},
                                             {.advertised = advertised[1]},
                                             {.advertised = advertised[2]}},
                                   .simulation_seed = 1}};
    std::map<cql::endpoint, cql::endpoint> outside;
    for (std::size_t node = 0; node < 3; ++node) outside[advertised[node]] = cluster.endpoint(node);

    const captured_log log;
    bool saw_own_output = false;
    const auto translate = [&](const cql::node& given) {
        saw_own_output = saw_own_output || !outside.contains(given.endpoint);
        return outside.at(given.advertised);
    };
    const auto config = cluster.config().logger(log.logger()).reconnection(cql::constant_reconnection(1min));
    const cql::session db = cql::connect(cql::config{config}.translate_address(translate)).get();
    for (const cql::node& each : db.metadata().nodes()) CHECK(each.endpoint == outside.at(each.advertised));

    node_events events{db};
    for (const std::size_t node : {1, 2}) cluster.stop(node);
    cluster.advance(2s);
    events.take();
    cluster.withhold_events();
    for (const std::size_t node : {1, 2}) cluster.start(node);
    cluster.send_event(cql::testing::node_event::up, advertised[2]);
    cluster.advance(2s);
    CHECK(events.take() == lines{"up 127.0.0.3"});
    cluster.stop(0);
    cluster.advance(2min);
    CHECK(events.take() == lines{"down 127.0.0.1", "up 127.0.0.2"});
    CHECK(!saw_own_output);
    db.close().get();

    cluster.start(0);
    outside.erase(advertised[1]);
    CHECK(cql::connect(cql::config{config}.translate_address(translate)).get().metadata().nodes().size() ==
          2);
    CHECK_THAT(log.text(), contains("127.0.0.2: the address translator threw"));
}

TEST_CASE("replication that the driver cannot follow turns token routing off for that keyspace alone") {
    world w{4, 3};
    const std::string settings = GENERATE("'class': 'com.example.Everywhere'",
                                          "'class': 'SimpleStrategy', 'replication_factor': 'some'");
    const cql::session admin = w.connect();
    for (const std::string name : {"odd", "transient"}) {
        admin
            .execute("CREATE KEYSPACE " + name +
                     " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}")
            .get();
        admin.execute("CREATE TABLE " + name + ".t (k int PRIMARY KEY)").get();
    }
    const std::string by_datacenter =
        "{'class': 'org.apache.cassandra.locator.NetworkTopologyStrategy', 'dc1': ";
    w.cluster.add_fault(
        {{.text_contains = "system_schema.keyspaces"},
         rows_of(
             {{"keyspace_name", "text"}, {"durable_writes", "boolean"}, {"replication", "map<text, text>"}},
             {{"'ks'", "true", by_datacenter + "'3'}"},
              {"'odd'", "true", '{' + settings + '}'},
              {"'transient'", "true", by_datacenter + "'3/1'}"}})});
    const cql::session db = w.connect();
    const auto coordinators = [&](const std::string& keyspace) {
        for (int i = 0; i < 40; ++i) db.execute("SELECT k FROM " + keyspace + ".t WHERE k = ?", 1).get();
        return distinct(w.take_coordinators());
    };
    const node_set all_replicas = coordinators("ks");
    const node_set full_replicas = coordinators("transient");
    CHECK(all_replicas.size() == 3);
    CHECK(full_replicas.size() == 2);
    CHECK(std::ranges::includes(all_replicas, full_replicas));
    CHECK(coordinators("odd").size() == 4);
}

TEST_CASE("a datacenter or rack that the cluster lacks fails the connect at once, with those that it has") {
    world w{{.nodes = {{"eu", "a"}, {"us", "b"}}}};
    for (const char* const name : {"EU", "ue"}) {
        auto connecting = cql::connect(w.config().local_datacenter(name));
        REQUIRE(connecting.wait_for(100ms));
        check_error(failure_of(std::move(connecting)), cql::errc::bad_config, {name, R"("eu", "us")"});
        check_error(failure_of(cql::connect(w.config().load_balancing(cql::dc_aware(name, {3, true})))),
                    cql::errc::bad_config);
    }
    check_error(failure_of(cql::connect(w.config().load_balancing(cql::rack_aware("eu", "b")))),
                cql::errc::bad_config, {R"(no rack "b")", R"(it has "a")"});
}

TEST_CASE("without ports in the tables, the translator still never gets a port that it gave") {
    const auto inside = [](const char* address) { return cql::endpoint{*cql::inet::parse(address), 9042}; };
    cql::testing::cluster cluster{
        {.nodes = {{.advertised = inside("10.0.0.1")}, {.advertised = inside("10.0.0.2")}},
         .simulation_seed = 1}};
    cluster.add_fault({{.text_contains = "peers_v2"}, server_says(cql::errc::invalid_query)});
    const std::uint16_t outside_port = cluster.endpoint(0).port;
    std::set<std::uint16_t> ports_of_first;
    const auto translate = [&](const cql::node& given) {
        const int last = static_cast<int>(given.advertised.address.bytes().back());
        if (last == 1) ports_of_first.insert(given.advertised.port);
        return cql::node_address{"127.0.0." + std::to_string(last), outside_port};
    };
    const captured_log log;
    const cql::session db =
        cql::connect(cluster.config().logger(log.logger()).translate_address(translate)).get();
    CHECK(std::ranges::count(db.metadata().nodes(), 9042,
                             [](const cql::node& each) { return each.advertised.port; }) == 2);
    cluster.stop(0);
    cluster.advance(1min);
    CHECK(ports_of_first == std::set<std::uint16_t>{9042});
    db.close().get();
}

TEST_CASE(
    "a service like Amazon Keyspaces is used at the address that was dialled, and at the levels that it "
    "allows") {
    world w{2, 2};
    w.cluster.add_fault({{.text_contains = "peers_v2"}, server_says(cql::errc::invalid_query)});
    w.cluster.add_fault({{.text_contains = "FROM system.peers"}, rows_of({{"peer", "inet"}}, {})});
    w.cluster.add_fault(
        {{.text_contains = "SELECT * FROM system.local"},
         rows_of({{"cluster_name", "text"},
                  {"host_id", "uuid"},
                  {"data_center", "text"},
                  {"rpc_address", "inet"},
                  {"partitioner", "text"},
                  {"tokens", "set<text>"}},
                 {{"'cqlpp'", "11111111-0000-4000-8000-000000000000", "'eu-west-1'", "'127.0.0.1'",
                   "'com.amazonaws.cassandra.DefaultPartitioner'", "{'0'}"}})});
    const auto config =
        w.config().contact_points({to_string(w.cluster.endpoint(1))}).consistency(cql::consistency::quorum);
    const cql::session db = cql::connect(config).get();
    CHECK(db.metadata().partitioner() == cql::partitioner::unknown);
    for (int round = 0; round < 20; ++round) {
        w.cluster.add_fault({{.kind = request_kind::options, .times = 1}, cql::testing::close_connection{}});
        w.cluster.advance(1min);
        db.execute(insert_text, round, "x").get();
    }
    const auto requests = w.cluster.take_requests();
    CHECK(std::ranges::count(requests, request_kind::register_events, &cql::testing::received_request::kind) >
          5);
    for (const auto& each : requests) {
        CHECK(each.node == 1);
        if (each.kind == request_kind::query) CHECK(each.consistency == cql::consistency::one);
    }
    db.close().get();
}

TEST_CASE("a node of another cluster at a known address gets no request") {
    world w{2, 2};
    const cql::session db = w.connect();
    w.cluster.stop(1);
    w.cluster.add_fault({{.node = 1, .text_contains = "SELECT cluster_name"},
                         rows_of({{"cluster_name", "text"}}, {{"'staging'"}})});
    w.cluster.start(1);
    w.cluster.advance(1min);
    CHECK(w.readers(db) == node_set{0});
    CHECK_THAT(w.log.text(), contains("belongs to cluster \"staging\""));
}

TEST_CASE("a contact point whose own row makes no sense is named") {
    world w{1};
    w.cluster.add_fault(
        {{.text_contains = "SELECT * FROM system.local"}, rows_of({{"host_id", "text"}}, {{"'me'"}})});
    check_error(failure_of(cql::connect(w.config())), cql::errc::connect_failed,
                {"system.local", "127.0.0.1"});
}
