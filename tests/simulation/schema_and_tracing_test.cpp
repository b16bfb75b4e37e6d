#include <algorithm>

#include "simulation/world.hpp"

using namespace test;

namespace {

/// The system_schema tables that were queried since the last call, each with the values it was asked for.
std::vector<std::string> schema_reads(world& w) {
    std::vector<std::string> reads;
    for (const auto& request : w.take(request_kind::query)) {
        const std::size_t at = request.text.find("system_schema.");
        if (at == std::string::npos) continue;
        const std::string rest = request.text.substr(at + 14);
        std::string& read = reads.emplace_back(rest.substr(0, rest.find(' ')));
        for (const auto& value : request.values) read.append(" ").append(cql::detail::as_text(value.value()));
    }
    return reads;
}

}  // namespace

TEST_CASE("schema agreement passes over a node that goes down, and survives the loss of its connections") {
    world w{4};
    const cql::session db = w.connect();
    w.cluster.lag_schema(3, true);
    auto creating = db.execute("CREATE TABLE ks.made (k int PRIMARY KEY)");
    CHECK(!creating.wait_for(2s));
    CHECK(db.execute("SELECT key FROM system.local").wait_for(100ms));

    // The node that made the change, or the one that the control connection is on.
    const std::size_t coordinator = w.take(request_kind::query).at(0).node;
    if (const std::size_t lost = GENERATE(true, false) ? coordinator : 0; lost != 3) w.cluster.stop(lost);
    CHECK(!creating.wait_for(2s));
    w.cluster.stop(3);
    REQUIRE(creating.wait_for(2s));
    CHECK(creating.get().info().schema_agreed);
    CHECK(db.metadata().table("ks", "made"));
}

TEST_CASE("a live node that never agrees ends the wait at its limit, and the change is not sent again") {
    world w;
    const cql::session db = w.connect(w.config().schema_agreement_timeout(3s));
    w.cluster.lag_schema(2, true);
    auto creating = db.execute("CREATE TABLE ks.made (k int PRIMARY KEY)");
    CHECK(!creating.wait_for(2900ms));
    REQUIRE(creating.wait_for(200ms));
    CHECK(!creating.get().info().schema_agreed);
    CHECK(std::ranges::count_if(w.take(request_kind::query),
                                [](const auto& each) { return each.text.starts_with("CREATE"); }) == 1);
}

TEST_CASE("only the object that changed is read again") {
    world w{1};
    const cql::session db = w.connect();
    db.execute("CREATE TYPE ks.point (x int)").get();
    db.execute("CREATE TABLE ks.shapes (k int PRIMARY KEY, corners list<frozen<point>>)").get();
    // A session that reads no schema of its own makes the changes.
    const cql::session other = w.connect(w.config().schema_keyspaces({}));
    const auto reads_after = [&](const char* change) {
        w.cluster.advance(1s);
        w.take();
        other.execute(change).get();
        w.cluster.advance(1s);
        std::vector<std::string> reads = schema_reads(w);
        std::erase(reads, "keyspaces ks");
        return reads;
    };

    const cql::metadata before = db.metadata();
    CHECK(reads_after("ALTER TABLE ks.t ADD w int") ==
          std::vector<std::string>{"tables ks t", "views ks t", "columns ks t", "indexes ks t"});
    CHECK(db.metadata().table("ks", "t")->column("w"));
    CHECK(db.metadata().table("ks", "shapes") == before.table("ks", "shapes"));

    // The server announces the tables that use the type too.
    CHECK(reads_after("ALTER TYPE ks.point ADD y int") ==
          std::vector<std::string>{"types ks point", "tables ks shapes", "views ks shapes",
                                   "columns ks shapes", "indexes ks shapes"});
    CHECK(db.metadata()
              .table("ks", "shapes")
              ->column("corners")
              ->declared.type.parameters()[0]
              .field_names()
              .size() == 2);

    CHECK(reads_after("ALTER KEYSPACE ks WITH durable_writes = false") ==
          std::vector<std::string>{"functions ks", "aggregates ks"});
    CHECK(!db.metadata().keyspace("ks")->durable_writes);
    CHECK(db.metadata().keyspace("ks")->tables.size() == 2);
    CHECK(other.metadata().keyspace("ks")->tables.empty());
}

TEST_CASE("the schema can be limited to some keyspaces, and routing still works in the others") {
    world w;
    const cql::session db = w.connect(w.config().schema_keyspaces({"system_traces"}));
    CHECK(db.metadata().table("system_traces", "events"));
    CHECK(!db.metadata().table("ks", "t"));
    for (int i = 0; i < 10; ++i) db.execute(select_text, 1).get();
    const auto coordinators = w.take_coordinators();
    CHECK(coordinators == std::vector(10, coordinators.at(0)));
}

TEST_CASE(
    "a result with a trace id, warnings and a payload comes at once, and its trace when that is complete") {
    world w{{.trace_delay = 2s}};
    const cql::session db = w.connect().with(cql::options{}.traced());
    const cql::payload extra{{"cost", {std::byte{3}}}};
    w.on_execute(cql::testing::decorate_reply{{"first", "second"}, extra});

    auto reading = db.execute(select_text, 1);
    REQUIRE(reading.wait_for(100ms));
    const cql::result answer = reading.get();
    CHECK(answer.one<std::string>() == "1");
    CHECK(answer.info().warnings == std::vector<std::string>{"first", "second"});
    CHECK(answer.info().custom_payload == extra);
    CHECK(w.take().at(0).traced);

    auto fetching = db.fetch_trace(answer.info());
    CHECK(!fetching.wait_for(1800ms));
    CHECK(!fetching.get().events.empty());
    for (const auto& request : w.cluster.take_requests()) CHECK(!request.traced);

    const cql::session hasty = w.connect(w.config().timeout(1s));
    check_error(failure_of(hasty.fetch_trace(db.execute(select_text, 1).get().info())), cql::errc::timeout,
                {"not complete"});
}

TEST_CASE("a sampled fraction of requests is traced, and each trace reaches the handler") {
    world w{1};
    std::size_t delivered = 0;
    const double fraction = GENERATE(0.05, 1.0);
    const cql::session db = w.connect(w.config().sample_traces(
        fraction, [&](const cql::trace& trace) { delivered += trace.events.empty() ? 0 : 1; }));
    w.cluster.advance(1s);
    delivered = 0;
    w.take();

    constexpr std::size_t requests = 600;
    for (std::size_t i = 0; i < requests; ++i) db.execute(select_text, 1).get();
    CHECK(!db.execute(cql::statement{select_text, 1}.traced(false)).get().info().trace_id);
    w.cluster.advance(1s);

    std::size_t traced = 0;
    for (const auto& request : w.take()) {
        if (request.traced) ++traced;
        if (request.text != select_text) CHECK(!request.traced);
    }
    CHECK(delivered == traced);
    CHECK((fraction == 1.0 ? traced == requests : traced > 15 && traced < 50));
}
