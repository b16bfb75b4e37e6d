#include "simulation/world.hpp"

using namespace test;

TEST_CASE("metrics count requests, errors, retries and speculation over all loops, and for each node") {
    world w{2, 2};
    const cql::session db = w.connect(w.config().io_threads(2));
    const cql::metrics before = db.metrics();
    CHECK(before.requests == 80);

    w.on_execute(server_says(cql::errc::bootstrapping));
    db.execute(select_text, 1).get();
    const std::size_t refusing = w.take_coordinators().at(0);
    w.on_execute(cql::testing::hold{});
    db.execute(select_text, 1).get();
    const std::size_t holding = w.take_coordinators().at(0);
    failure_of(db.execute("nonsense"));
    failure_of(db.execute(select_text, "not a number"));

    const cql::metrics after = db.metrics();
    CHECK(after.requests == 84);
    CHECK(after.errors ==
          std::map<cql::errc, std::uint64_t>{{cql::errc::syntax_error, 1}, {cql::errc::type_mismatch, 1}});
    CHECK(after.retries == 1);
    CHECK(after.speculations == 1);
    CHECK(after.nodes.at(0).attempts + after.nodes.at(1).attempts ==
          before.nodes.at(0).attempts + before.nodes.at(1).attempts + 5);
    CHECK(w.metrics_of(db, refusing).errors.at(cql::errc::bootstrapping) == 1);
    CHECK(w.metrics_of(db, refusing).retries == 1);
    CHECK(w.metrics_of(db, holding).orphans == 1);
    CHECK(w.metrics_of(db, holding).in_flight == 0);
    CHECK(w.metrics_of(db, 1 - holding).speculations == 1);
    CHECK(w.metrics_of(db, 0).connections == 2);

    db.close().get();
    CHECK(db.metrics().requests == 84);
    CHECK(w.metrics_of(db, holding).connections + w.metrics_of(db, holding).orphans == 0);
}

TEST_CASE("latency percentiles are right to within their stated error") {
    world w{1};
    const cql::session db = w.connect();
    const cql::latency_histogram earlier = db.metrics().latency;
    for (int i = 1; i <= 100; ++i) {
        w.on_execute(cql::testing::delay{i * 100ms});
        db.execute(insert_text, 1, "1").get();
    }
    const cql::latency_histogram latency = db.metrics().latency.since(earlier);
    CHECK(latency.count() == 100);
    CHECK(latency.total > 505s);
    CHECK(latency.total < 506s);
    for (const int percent : {1, 50, 99, 100}) {
        CHECK(latency.percentile(percent) >= percent * 100ms);
        CHECK(latency.percentile(percent) <= percent * 107ms + 5ms);
    }
    CHECK(cql::latency_histogram{}.percentile(50) == 0s);
}

TEST_CASE("metrics are written as Prometheus text, with any label values escaped") {
    world w{{.nodes = {{"d\"c"}}}};
    const cql::session db = w.connect();
    failure_of(db.execute("nonsense"));
    const std::string text = cql::to_prometheus(db.metrics(), {{"app", "a\\b\n"}});
    CHECK_THAT(text, contains("# TYPE cqlpp_requests_total counter\n"
                              R"(cqlpp_requests_total{app="a\\b\n"} 81)"));
    CHECK_THAT(text, contains(R"(,code="syntax_error"} 1)") && contains(R"(datacenter="d\"c"} 1)"));
    CHECK_THAT(text, contains(R"(cqlpp_request_duration_seconds_bucket{app="a\\b\n",le="0.134217728"} 80)"));
    CHECK_THAT(cql::to_prometheus(db.metrics()), contains("\ncqlpp_request_duration_seconds_count 80\n"));
    for (const char* const name : {"", "1st", "a-b", "node", "__name__"})
        check_error(failure_of([&] { return cql::to_prometheus({}, {{name, "x"}}); }),
                    cql::errc::invalid_argument);
}
