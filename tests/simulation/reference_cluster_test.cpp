// The controls of `cql::testing::cluster`, as the system tables and the data show them.
#include <map>

#include "simulation/world.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::failure_of;

namespace {

cql::token token(std::string_view digits) {
    return cql::token::parse(cql::partitioner::murmur3, digits).value();
}

/// The nodes that a session knows, by address.
std::map<std::string, cql::node> nodes_of(const cql::session& db) {
    std::map<std::string, cql::node> found;
    const cql::metadata cluster = db.metadata();
    for (const cql::node& each : cluster.nodes()) found[to_string(each.endpoint.address)] = each;
    return found;
}

}  // namespace

TEST_CASE("virtual time expires values, and then their row") {
    test::world w{1};
    const cql::session db = w.connect();
    const auto state = [&] {
        return db.execute("SELECT v, ttl(v) FROM ks.t WHERE k = -1")
            .get()
            .maybe_one<std::tuple<std::optional<std::string>, std::optional<int>>>();
    };
    db.execute("INSERT INTO ks.t (k) VALUES (-1) USING TTL 7200").get();
    db.execute("UPDATE ks.t USING TTL 3600 SET v = 'brief' WHERE k = -1").get();
    w.cluster.advance(59min);
    CHECK(state() == std::tuple{"brief", 60});
    w.cluster.advance(1min);
    CHECK(state() == std::tuple{std::optional<std::string>{}, std::optional<int>{}});
    w.cluster.advance(1h);
    CHECK_FALSE(state());
}

TEST_CASE("nodes leave, are replaced and move") {
    test::world w{4};
    const auto before = nodes_of(w.connect());
    w.cluster.leave(0);
    CHECK(w.cluster.replace(1, true) == 4);
    CHECK(to_string(w.cluster.change_address(2).address) == "127.0.0.5");
    CHECK(to_string(w.cluster.endpoint(w.cluster.replace(3)).address) == "127.0.0.6");

    const auto after = nodes_of(w.connect());
    REQUIRE(after.size() == 3);
    CHECK(after.at("127.0.0.2").host_id != before.at("127.0.0.2").host_id);
    CHECK(after.at("127.0.0.5").host_id == before.at("127.0.0.3").host_id);
    CHECK(after.at("127.0.0.6").host_id != before.at("127.0.0.4").host_id);
    CHECK_THROWS_WITH(w.cluster.start(0), contains("has left"));
    w.cluster.leave(2);
    w.cluster.leave(4);
    CHECK_THROWS_WITH(w.cluster.leave(5), contains("the last node"));
}

TEST_CASE("chosen tokens decide which ranges a stopped node takes with it") {
    test::world w{{.nodes = {{.tokens = {token("0")}}, {.tokens = {token("1000")}}}}};
    CHECK_THROWS_WITH(w.cluster.join({.tokens = {token("0")}}), contains("given twice"));
    const cql::session db = w.connect();
    w.cluster.stop(w.cluster.replace(1));
    w.cluster.advance(1s);
    const auto scan = [&](const std::string& range) {
        return db.execute("SELECT k FROM ks.t WHERE " + range);
    };
    CHECK(scan("token(k) <= 0").get().size() > 0);
    CHECK(scan("token(k) > 1000").get().size() > 0);
    check_error(failure_of(scan("token(k) > 0 AND token(k) < 5")), cql::errc::unavailable);
    check_error(failure_of(db.execute("TRUNCATE ks.t")), cql::errc::truncate_error);
}

TEST_CASE("a node that lags keeps its schema version") {
    test::world w{2};
    const cql::session db = w.connect();
    const auto create = [&](const std::string& name) {
        return db.execute("CREATE TYPE ks." + name + " (a int)").get().info().schema_agreed;
    };
    w.cluster.lag_schema(1);
    CHECK_FALSE(create("first"));
    w.cluster.lag_schema(1, false);
    CHECK(create("second"));
}

TEST_CASE("a withheld event is lost, until the test sends it") {
    test::world w{1};
    const cql::session db = w.connect();
    w.cluster.withhold_events();
    const std::size_t added = w.cluster.join();
    w.cluster.advance(2s);
    CHECK(nodes_of(db).size() == 1);
    w.cluster.send_event(cql::testing::node_event::added, w.cluster.endpoint(added));
    w.cluster.advance(2s);
    CHECK(nodes_of(db).size() == 2);
}

TEST_CASE("a delayed trace is first absent, and then has no duration") {
    test::world w{{.nodes = {{}, {}}, .trace_delay = 10s}};
    const cql::session db = w.connect();
    db.execute(cql::statement{"SELECT k FROM ks.t"}.traced()).get();
    const auto duration = [&] {
        return db.execute("SELECT duration FROM system_traces.sessions")
            .get()
            .maybe_one<std::optional<int>>();
    };
    CHECK_FALSE(duration().has_value());
    w.cluster.advance(6s);
    CHECK_FALSE(duration().value().has_value());
    w.cluster.advance(5s);
    CHECK(duration().value().has_value());
}
