#include <algorithm>

#include "simulation/world.hpp"
#include "support/certificates.hpp"

using namespace test;
using cql::testing::shard_access;

namespace {

constexpr std::size_t usual_shards = 6;

cql::testing::cluster_options scylla(std::size_t tablets = 0, const cql::testing::node_options& each = {}) {
    return {.nodes = {each, each, each},
            .max_protocol = cql::protocol_version::v4,
            .shards = usual_shards,
            .tablets_per_table = tablets};
}

/// Of the reads of `read_all`.
std::size_t misrouted_reads(world& w, const cql::session& db) {
    const cql::testing::routing_counts before = w.cluster.routing();
    read_all(db);
    const cql::testing::routing_counts after = w.cluster.routing();
    CHECK(after.routed - before.routed >= 40);
    return after.misrouted - before.misrouted;
}

/// A request that comes to the right place by luck teaches nothing, so it takes several passes.
void check_settles(world& w, const cql::session& db) {
    for (int pass = 0; pass < 15; ++pass) read_all(db);
    for (int pass = 0; pass < 5; ++pass) CHECK(misrouted_reads(w, db) == 0);
}

std::size_t times_logged(const world& w, std::string_view words) {
    const std::string text = w.log.text();
    std::size_t count = 0;
    for (std::size_t at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
    return count;
}

std::size_t startups_on_first_node(world& w) {
    return std::ranges::count(w.take(request_kind::startup), 0U, &cql::testing::received_request::node);
}

}  // namespace

TEST_CASE("from the first request on, each goes to its shard, over one connection for each") {
    auto options = scylla();
    options.max_protocol =
        GENERATE(cql::protocol_version::v3, cql::protocol_version::v4, cql::protocol_version::v5);
    world w{options, 2};
    const cql::session db = w.connect();
    CHECK(w.cluster.routing().routed == 80);
    CHECK(w.cluster.routing().misrouted == 0);
    for (std::size_t node = 0; node < 3; ++node) CHECK(w.metrics_of(db, node).connections == usual_shards);

    const cql::prepared insert = db.prepare(insert_text).get();
    for (int k = 0; k < 10; ++k) {
        db.execute(select_text, k).get();
        const std::size_t shard = w.take().back().shard;
        db.execute(cql::batch{}.add(insert.bind(k, "batched"))).get();
        CHECK(w.take(request_kind::batch).back().shard == shard);
    }
}

TEST_CASE("the counts of the reference server show a client that ignores tokens") {
    world w{scylla(GENERATE(0, 8))};
    CHECK(misrouted_reads(w, w.connect(w.config().load_balancing(cql::round_robin()))) > 15);
}

TEST_CASE("requests without a token are spread over the shards") {
    world w{{.shards = 4}};
    const cql::session db = w.connect();
    for (int i = 0; i < 4; ++i) db.execute("SELECT key FROM system.local").get();
    std::set<std::size_t> shards;
    for (const auto& each : w.take(request_kind::query)) shards.insert(each.shard);
    CHECK(shards.size() == 4);
}

TEST_CASE("the shard-aware port is used with TLS too") {
    const certificate root = certificate::authority();
    cql::testing::cluster cluster{{.nodes = {{.shard_access = shard_access::by_port}},
                                   .simulation_seed = 1,
                                   .tls = root.issue("IP:127.0.0.1").shown(),
                                   .shards = 4}};
    const std::size_t through_door =
        cluster.add_fault({{.text_contains = "SELECT host_id FROM system.local"}, cql::testing::delay{1ms}});
    const cql::session db = cql::connect(cluster.config().tls({.ca = root.as_ca()})).get();
    CHECK(db.metrics().nodes.at(0).connections == 4);
    CHECK(cluster.fault_hits(through_door) == 3);
}

TEST_CASE("where the shard-aware port is of no use, the ordinary one gives every shard") {
    const auto access = GENERATE(shard_access::behind_nat, shard_access::firewalled, shard_access::no_port);
    world w{scylla(0, {.shard_access = access})};
    const cql::session db = w.connect();
    w.cluster.advance(6s);
    CHECK(misrouted_reads(w, db) == 0);
    for (std::size_t node = 0; node < 3; ++node) CHECK(w.metrics_of(db, node).connections == usual_shards);
    CHECK(times_logged(w, "not using the shard-aware port") == (access == shard_access::no_port ? 0 : 3));
    CHECK(times_logged(w, "is down") == 0);

    w.take();
    w.cluster.advance(1h);
    CHECK(startups_on_first_node(w) == 0);
}

TEST_CASE("a shard-aware port that leads to another node gets no request") {
    world w{{.shards = 4}};
    w.cluster.add_fault({{.text_contains = "SELECT host_id FROM system.local"},
                         cql::testing::reply_rows{{{"system", "local", "host_id", cql::type_id::uuid}},
                                                  {{cql::blob(16, std::byte{7})}}}});
    const cql::session db = w.connect();
    CHECK(times_logged(w, "another node answers there") == 1);
    CHECK(misrouted_reads(w, db) == 0);
}

TEST_CASE("shards that cannot be reached get a bounded number of tries, now and then") {
    world w{{.nodes = {{.shard_access = shard_access::first_only}}, .shards = 4}};
    const cql::session db = cql::connect(w.config()).get();
    w.cluster.advance(1min);
    const std::size_t tries = startups_on_first_node(w);
    CHECK((tries > 10 && tries <= 45));
    CHECK(w.metrics_of(db, 0).connections == 1);
    CHECK(times_logged(w, "cannot reach every shard") == 1);

    for (int k = 0; k < 20; ++k) db.execute(insert_text, k, "served").get();
    w.cluster.advance(3min);
    CHECK(startups_on_first_node(w) == 0);
    w.cluster.advance(2min);
    const std::size_t later_tries = startups_on_first_node(w);
    CHECK((later_tries > 10 && later_tries <= 45));
}

TEST_CASE("a pool that makes do with some shards still replaces those that it loses") {
    world w{{.nodes = {{.shard_access = shard_access::no_port, .supported = {{"SCYLLA_NR_SHARDS", {"4"}}}}},
             .shards = 3}};
    const cql::session db = w.connect();
    w.cluster.advance(10s);
    REQUIRE(times_logged(w, "cannot reach every shard") == 1);
    w.on_execute(cql::testing::close_connection{}, 2);
    read_all(db);
    w.cluster.advance(10s);
    CHECK(w.metrics_of(db, 0).connections == 3);
}

TEST_CASE("one refusal does not turn a pool away from a shard-aware port that has worked") {
    world w{{.shards = 4}};
    const cql::session db = w.connect();
    w.cluster.add_fault({{.kind = request_kind::startup, .times = 1}, cql::testing::close_connection{}});
    w.on_execute(cql::testing::close_connection{});
    read_all(db);
    w.cluster.advance(2s);
    CHECK(w.metrics_of(db, 0).connections == 4);
    CHECK(times_logged(w, "not using the shard-aware port") == 0);
}

TEST_CASE("a node that returns with another number of shards gets a pool to match") {
    world w{scylla(GENERATE(0, 8)), 2};
    const cql::session db = w.connect();
    for (const std::size_t shards : {11, 2, 0, 3}) {
        w.cluster.reshard(1, shards);
        w.cluster.advance(2s);
        CHECK(w.metrics_of(db, 1).connections == std::max<std::size_t>(shards, 1));
        if (shards != 0) check_settles(w, db);
    }
    CHECK(times_logged(w, "not using the shard-aware port") == 0);
}

TEST_CASE("the connection to one shard is replaced") {
    world w{scylla()};
    const cql::session db = w.connect();
    w.on_execute(cql::testing::close_connection{}, 3);
    read_all(db);
    w.cluster.advance(2s);
    CHECK(misrouted_reads(w, db) == 0);
    for (std::size_t node = 0; node < 3; ++node) CHECK(w.metrics_of(db, node).connections == usual_shards);
}

TEST_CASE("loops divide the shards among themselves") {
    const auto [loops, per_node, connections] = GENERATE(table<std::size_t, std::size_t, std::size_t>(
        {{2, 1, 6}, {3, 1, 6}, {4, 1, 8}, {12, 1, 12}, {1, 4, 6}, {1, 12, 12}}));
    world w{scylla(), 2};
    const cql::session db = cql::connect(w.config().io_threads(loops).connections_per_node(per_node)).get();
    const cql::prepared insert = db.prepare(insert_text).get();
    for (int k = 0; k < 100; ++k) db.execute(insert.bind(k, "v")).get();
    CHECK(w.cluster.routing().misrouted == 0);
    for (std::size_t node = 0; node < 3; ++node) CHECK(w.metrics_of(db, node).connections == connections);
}

TEST_CASE("a loop connects to another's shard once its own callbacks need that") {
    world w{{.shards = 4}};
    const cql::session db = cql::connect(w.config().io_threads(2)).get();
    db.prepare(select_text).get();
    const auto misrouted_from_a_callback = [&] {
        const std::size_t before = w.cluster.routing().misrouted;
        db.execute(select_text, 0).then([&](const cql::expected<cql::result>&) {
            for (int k = 0; k < 40; ++k)
                db.execute(select_text, k).then([](const cql::expected<cql::result>& read) { CHECK(read); });
        });
        w.cluster.advance(1s);
        return w.cluster.routing().misrouted - before;
    };
    CHECK(misrouted_from_a_callback() > 0);
    CHECK(misrouted_from_a_callback() == 0);
    CHECK(w.metrics_of(db, 0).connections == 6);
}

TEST_CASE("tablets are learned, and learned again when they split, move or merge, or a node restarts") {
    auto options = scylla(8);
    const bool is_plain = GENERATE(true, false);
    options.max_protocol = is_plain ? cql::protocol_version::v4 : cql::protocol_version::v5;
    world w{options, is_plain ? 1 : 2};
    const cql::session db = w.connect(w.config().io_threads(is_plain ? 1 : 2));
    CHECK(w.cluster.routing().misrouted > 0);
    CHECK(db.metadata().keyspace("ks")->uses_tablets);
    CHECK(db.metadata().replicas("ks", *cql::token::parse(cql::partitioner::murmur3, "0")).empty());
    check_settles(w, db);

    using change = void (*)(cql::testing::cluster&);
    const change split = [](cql::testing::cluster& nodes) { nodes.split_tablets("ks", "t"); };
    const change merge = [](cql::testing::cluster& nodes) { nodes.merge_tablets("ks", "t"); };
    for (const change reshape : {split, merge, merge}) {
        reshape(w.cluster);
        check_settles(w, db);
        w.cluster.move_tablets("ks", "t");
        CHECK(misrouted_reads(w, db) > 0);
        check_settles(w, db);
    }

    w.cluster.stop(1);
    w.cluster.start(1);
    w.cluster.advance(2s);
    check_settles(w, db);
}

TEST_CASE("each table has its own tablets, and a keyspace may do without") {
    world w{scylla(4)};
    const cql::session db = w.connect();
    db.execute("CREATE TABLE ks.other (k int PRIMARY KEY)").get();
    db.execute(
          "CREATE KEYSPACE ring WITH replication = {'class': 'NetworkTopologyStrategy', "
          "'replication_factor': 1} "
          "AND tablets = {'enabled': false}")
        .get();
    db.execute("CREATE TABLE ring.t (k int PRIMARY KEY)").get();
    CHECK_FALSE(db.metadata().keyspace("ring")->uses_tablets);
    check_error(failure_of([&] {
                    w.cluster.split_tablets("ring", "t");
                    return 0;
                }),
                cql::errc::invalid_argument, {"ring.t has no tablets"});

    std::size_t before = 0;
    for (int pass = 0; pass < 3; ++pass) {
        before = w.cluster.routing().misrouted;
        for (int k = 0; k < 40; ++k) {
            for (const std::string table : {"ks.t", "ks.other", "ring.t"})
                CHECK(db.execute("SELECT k FROM " + table + " WHERE k = ?", k)
                          .get()
                          .info()
                          .custom_payload.empty());
        }
    }
    CHECK(w.cluster.routing().misrouted == before);
}

TEST_CASE("tablets are forgotten with their table or node, also when the events are lost") {
    /// Shows how many replicas the driver knows for a request.
    struct replica_spy final : cql::load_balancing_policy {
        explicit replica_spy(std::size_t* known) : known{known} {}
        void update(const cql::metadata& cluster, cql::policy_context& context) override {
            child->update(cluster, context);
        }
        void plan(const cql::routing_info& request, cql::policy_context& context,
                  std::vector<const cql::node*>& nodes) override {
            if (request.table == "t") *known = request.replicas.size();
            child->plan(request, context, nodes);
        }
        std::size_t* known;
        std::unique_ptr<cql::load_balancing_policy> child = cql::token_aware(cql::dc_aware())();
    };
    std::size_t known = 0;
    world w{scylla(1), 3};
    cql::config settings = w.config().load_balancing(cql::make_policy<replica_spy>(&known));
    const bool hides_tables = GENERATE(false, true);
    if (hides_tables) settings.schema_keyspaces({"system"});
    const cql::session db = w.connect(settings);
    const cql::session admin = cql::connect(w.cluster.config()).get();
    const auto known_replicas = [&] {
        db.execute(select_text, 1).get();
        return known;
    };
    admin.execute("ALTER TABLE ks.t ADD extra int").get();
    w.cluster.advance(2s);
    CHECK(known_replicas() == (hides_tables ? 0 : 3));
    read_all(db);

    const bool loses_events = GENERATE(false, true);
    w.cluster.withhold_events(loses_events);
    const auto catch_up = [&] { w.cluster.advance(loses_events ? 6min : 5s); };
    SECTION("the table is dropped and made again") {
        admin.execute("DROP TABLE ks.t").get();
        admin.execute("CREATE TABLE ks.t (k int PRIMARY KEY, v text)").get();
        catch_up();
        CHECK(known_replicas() == 0);
        for (int k = 0; k < 40; ++k) db.execute(insert_text, k, std::to_string(k)).get();
    }
    SECTION("a replica is replaced") {
        w.cluster.replace(2);
        catch_up();
        CHECK(known_replicas() == 0);
    }
    check_settles(w, db);
    CHECK(known_replicas() == 3);
}

TEST_CASE("a tablet on a node that is not known yet is used in part, and learned again later") {
    world w{{.nodes = {{}, {}}, .shards = 4, .tablets_per_table = 4}, 3};
    const cql::session db = w.connect();
    w.cluster.withhold_events();
    const std::size_t added = w.cluster.join();
    w.cluster.move_tablets("ks", "t");
    check_settles(w, db);
    w.cluster.advance(6min);
    check_settles(w, db);
    CHECK(w.readers(db).contains(added));
}

TEST_CASE("a malformed offer turns that extension off with one warning") {
    const auto [key, value] = GENERATE(table<std::string, std::string>(
        {{"SCYLLA_NR_SHARDS", "0"},
         {"SCYLLA_NR_SHARDS", "many"},
         {"SCYLLA_NR_SHARDS", "60000"},
         {"SCYLLA_SHARD", "6"},
         {"SCYLLA_SHARD", "-1"},
         {"SCYLLA_SHARDING_IGNORE_MSB", "64"},
         {"SCYLLA_SHARDING_ALGORITHM", "astrology"},
         {"SCYLLA_SHARD_AWARE_PORT", "70000"},
         {"SCYLLA_LWT_ADD_METADATA_MARK", "LWT_OPTIMIZATION_META_BIT_MASK=-1"},
         {"SCYLLA_LWT_ADD_METADATA_MARK", "LWT_OPTIMIZATION_META_BIT_MASK=1"},
         {"SCYLLA_RATE_LIMIT_ERROR", ""},
         {"SCYLLA_RATE_LIMIT_ERROR", "ERROR_CODE=9472"}}));
    CAPTURE(key, value);
    world w{scylla(0, {.supported = {{key, {value}}}})};
    const cql::session db = w.connect(w.config().io_threads(2));
    const bool is_of_shards = key.contains("SHARD") && !key.ends_with("PORT");
    CHECK((misrouted_reads(w, db) > 0) == is_of_shards);
    CHECK(times_logged(w, "sent a " + key + " that cannot be used") == 1);
    CHECK(times_logged(w, "cannot be used") == 1);
}

TEST_CASE("a malformed tablet turns tablets off with one warning") {
    world w{scylla(4)};
    const cql::session db = w.connect();
    const std::size_t size = GENERATE(0, 11, 200);
    w.on_execute(cql::testing::decorate_reply{.custom_payload = {{"tablets-routing-v1", cql::blob(size)},
                                                                 {"other", {}}}},
                 5);
    CHECK(db.execute(select_text, 1).get().info().custom_payload.size() == 1);
    CHECK(misrouted_reads(w, db) > 0);
    CHECK(times_logged(w, "tablets-routing-v1 that cannot be used") == 1);
}

TEST_CASE("a partition's rate limit is an error of its own, and is not retried") {
    const bool is_offered = GENERATE(true, false);
    cql::testing::node_options each;
    if (!is_offered) each.supported = {{"SCYLLA_RATE_LIMIT_ERROR", {}}};
    world w{scylla(0, each), 3};
    const cql::session db = w.connect();
    w.on_execute(
        server_says(cql::errc::rate_limited, {.limited_write = true, .limited_by_coordinator = is_offered}));
    const cql::error failure = failure_of(db.execute(cql::statement{insert_text, 1, "hot"}.idempotent()));
    CHECK(failure.code() == (is_offered ? cql::errc::rate_limited : cql::errc::config_error));
    CHECK(failure.server()->limited_write == is_offered);
    CHECK(failure.server()->limited_by_coordinator == is_offered);
    if (is_offered) CHECK(failure.outcome() == cql::outcome::unknown);
    CHECK(w.take().size() == 1);
}

TEST_CASE("on v4, metadata is skipped under an id with the nodes that have ids, and never stale") {
    auto options = scylla();
    options.nodes[2].supported = {{"SCYLLA_USE_METADATA_ID", {}}};
    world w{options, 3};
    const cql::session db = w.connect();
    const cql::prepared all = db.prepare("SELECT * FROM ks.t WHERE k = ?").get();
    std::size_t columns = 2;
    for (const std::size_t node : {0, 2, 1, 2, 0}) {
        const cql::metadata known = db.metadata();
        const auto target = std::ranges::find(known.nodes(), w.cluster.endpoint(node), &cql::node::endpoint);
        for (int again = 0; again < 2; ++again) {
            const cql::result read = db.execute(all.bind(1).route_to(*target)).get();
            CHECK(read.columns().size() == columns);
            CHECK(read.one<cql::row>().get<std::string>("v") == "1");
        }
        CHECK(w.take().back().skip_metadata == (node != 2));

        w.cluster.withhold_events();
        cql::connect(w.cluster.config())
            .get()
            .execute("ALTER TABLE ks.t ADD a" + std::to_string(++columns) + " int")
            .get();
    }
}

TEST_CASE("conditional results read the same in ScyllaDB's shape") {
    world w{{.shards = GENERATE(0U, 2U)}};
    const cql::session db = w.connect();
    using whole = std::tuple<int, std::string>;
    const auto run = [&](const std::string& text) { return db.execute(text).get(); };

    const cql::result won = run("UPDATE ks.t SET v = 'one' WHERE k = 1 IF v = '1'");
    CHECK(won.applied());
    CHECK(won.columns().size() == (db.metrics().nodes.at(0).connections == 2 ? 2 : 1));
    CHECK_FALSE(won.current<std::string>());
    CHECK(run("UPDATE ks.t SET v = 'x' WHERE k = 1 IF v = '1'").current<std::string>() == "one");
    CHECK(run("INSERT INTO ks.t (k, v) VALUES (2, 'x') IF NOT EXISTS").current<whole>() == whole{2, "2"});
    for (const std::string condition : {"EXISTS", "v = '1'"}) {
        const cql::result absent = run("UPDATE ks.t SET v = 'x' WHERE k = 99 IF " + condition);
        CHECK_FALSE(absent.applied());
        CHECK_FALSE(absent.current_values());
    }

    run("CREATE TABLE ks.rows (k int, c int, s int static, v int, w int, PRIMARY KEY (k, c))");
    run("INSERT INTO ks.rows (k, c, v) VALUES (1, 2, 3)");
    const cql::result lost =
        run("BEGIN BATCH UPDATE ks.rows SET v = 0 WHERE k = 1 AND c = 1 IF v = 5; UPDATE ks.rows SET v = 0 "
            "WHERE k = 1 AND c = 2 IF v = 5;"
            "UPDATE ks.rows SET w = 0 WHERE k = 1 AND c = 2 IF v > 4; APPLY BATCH");
    CHECK(lost.current_values()->one<std::tuple<int, int, int>>() == std::tuple{1, 2, 3});

    run("UPDATE ks.rows SET s = 7, w = 4 WHERE k = 1 AND c = 2");
    auto found = db.execute(
        R"(UPDATE ks.rows SET v = 0 WHERE k = 1 AND c = 2 IF s = 0 AND W > ? AND "v" = 0 AND w < 0)", 9);
    CHECK(found.get().current<std::tuple<int, int, int>>() == std::tuple{4, 3, 7});
}

TEST_CASE("conditional writes and serial reads all go to a tablet's first replica") {
    world w{scylla(1), 3};
    const cql::session db = w.connect();
    check_settles(w, db);
    for (int again = 0; again < 2; ++again) {
        w.take();
        for (int i = 0; i < 10; ++i) {
            db.execute("UPDATE ks.t SET v = ? WHERE k = ? IF EXISTS", "x", 1).get();
            db.execute(cql::statement{select_text, 1}.consistency(cql::consistency::serial)).get();
        }
    }
    CHECK(distinct(w.take_coordinators()).size() == 1);
}

TEST_CASE("a change log's key is its token") {
    world w{{.shards = 4}};
    const cql::session db = w.connect();
    db.execute("CREATE TABLE ks.t_scylla_cdc_log (stream blob PRIMARY KEY)").get();
    for (const std::size_t shard : {0, 1, 2, 3}) {
        // The two bits behind the twelve that ScyllaDB ignores.
        cql::blob stream(16);
        stream[1] = static_cast<std::byte>(shard << 2);
        db.execute("SELECT * FROM ks.t_scylla_cdc_log WHERE stream = ?", stream).get();
        CHECK(w.take().back().shard == shard);
    }
}

TEST_CASE("Cassandra is asked nothing about ScyllaDB") {
    world w;
    cql::connect(w.config()).get().close().get();
    for (const auto& each : w.take(request_kind::query)) CHECK(!each.text.contains("scylla"));
}
