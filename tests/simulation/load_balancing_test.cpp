#include <algorithm>

#include "../../examples/follow_the_sun.hpp"
#include "simulation/world.hpp"

using namespace test;
using nodes = std::vector<std::size_t>;

namespace {

/// Sends everything to the highest address that is up, and never connects to `shunned`.
class highest_address_first : public cql::load_balancing_policy {
public:
    explicit highest_address_first(cql::endpoint shunned) : shunned_{shunned} {}

    void update(const cql::metadata& cluster, cql::policy_context&) override { cluster_ = cluster; }
    [[nodiscard]] cql::distance distance_to(const cql::node& member) const override {
        return member.endpoint == shunned_ ? cql::distance::ignored : cql::distance::local;
    }
    void plan(const cql::routing_info&, cql::policy_context&, std::vector<const cql::node*>& plan) override {
        for (const cql::node& member : cluster_->nodes()) plan.push_back(&member);
        std::ranges::sort(plan, std::greater{}, &cql::node::endpoint);
    }

private:
    cql::endpoint shunned_;
    std::optional<cql::metadata> cluster_;
};

}  // namespace

TEST_CASE("by default a request goes to a replica, under either partitioner") {
    const auto scheme = GENERATE(cql::partitioner::murmur3, cql::partitioner::random);
    world w{{.nodes = std::vector<cql::testing::node_options>(5), .partitioner = scheme}, 2};
    const cql::session db = w.connect();
    for (int k = 0; k < 100; ++k) {
        const std::array key{std::byte{}, std::byte{}, std::byte{}, static_cast<std::byte>(k)};
        const auto replicas = db.metadata().replicas("ks", *cql::token::of(scheme, key));
        REQUIRE(replicas.size() == 2);
        CHECK(std::ranges::count(replicas, db.execute(select_text, k).get().info().coordinator,
                                 &cql::node::endpoint) == 1);
    }
    w.take();
    for (int i = 0; i < 40; ++i) db.execute(select_text, 7).get();
    CHECK(distinct(w.take_coordinators()).size() == 2);
}

TEST_CASE("by default requests stay in the local datacenter") {
    world w{{.nodes = {{"eu"}, {"us"}, {"eu"}, {"us"}}}};
    const bool named = GENERATE(false, true);
    const cql::session db = w.connect(named ? w.config().local_datacenter("us") : w.config());
    for (int k = 0; k < 40; ++k) db.execute(select_text, k).get();
    CHECK(distinct(w.take_coordinators()) == (named ? distinct({1, 3}) : distinct({0, 2})));

    const auto both =
        w.config().contact_points({to_string(w.cluster.endpoint(0)), to_string(w.cluster.endpoint(1))});
    check_error(failure_of(cql::connect(both)), cql::errc::bad_config, {R"("eu", "us")", "?dc="});
}

TEST_CASE("a load-balancing policy of the user's own decides who gets requests and connections") {
    world w{4, 3};
    const auto config =
        w.config().load_balancing(cql::make_policy<highest_address_first>(w.cluster.endpoint(3)));
    const cql::session db = cql::connect(config).get();
    CHECK(std::ranges::count(w.take(request_kind::startup), 3U, &cql::testing::received_request::node) == 0);

    for (int k = 0; k < 20; ++k) db.execute(select_text, k).get();
    CHECK(w.take_coordinators() == nodes(20, 2));

    w.cluster.stop(2);
    for (int k = 0; k < 20; ++k) db.execute(select_text, k).get();
    CHECK(distinct(w.take_coordinators()) == distinct({1}));
    db.close().get();
}

TEST_CASE("a load-balancing policy that throws at a new node keeps serving the old ones") {
    struct choosy final : highest_address_first {
        using highest_address_first::highest_address_first;
        [[nodiscard]] cql::distance distance_to(const cql::node& member) const override {
            if (member.rack == "new") throw std::domain_error{"unknown rack"};
            return cql::distance::local;
        }
    };
    world w;
    const cql::session db =
        w.connect(w.config().load_balancing(cql::token_aware(cql::make_policy<choosy>(cql::endpoint{}))));
    for (int k = 0; k < 40; ++k) db.execute(select_text, k).get();
    const nodes before = w.take_coordinators();

    w.cluster.join({.rack = "new"});
    w.cluster.advance(1s);
    for (int k = 0; k < 40; ++k) db.execute(select_text, k).get();
    CHECK(w.take_coordinators() == before);
    CHECK_THAT(w.log.text(), contains("the load-balancing policy threw"));
}

TEST_CASE("round-robin takes every node of every datacenter equally, also while one is down") {
    world w{{.nodes = {{"eu"}, {"us"}, {"eu"}, {"us"}, {"eu"}}}, 2};
    const cql::session db =
        w.connect(w.config().load_balancing(cql::round_robin()).consistency(cql::consistency::one));
    for (const long each_gets : {8, 10}) {
        read_all(db);
        const nodes used = w.take_coordinators();
        for (const std::size_t node : {0, 1, 2, 3}) CHECK(std::ranges::count(used, node) == each_gets);
        w.cluster.stop(4);
        w.cluster.advance(1s);
    }
}

TEST_CASE("requests fail over to another datacenter only when allowed, and only while they must") {
    using cql::consistency;
    world w{{.nodes = {{"eu"}, {"us"}, {"us"}, {"us"}}}, 1};
    const bool local_too = GENERATE(false, true);
    const auto policy = cql::token_aware(
        cql::dc_aware("eu", {.nodes_per_datacenter = 2, .for_local_consistency = local_too}));
    const cql::session db =
        w.connect(w.config().load_balancing(policy).timeout(1s).requests_per_connection(1));
    const cql::session anywhere = db.with(cql::options{}.consistency(consistency::one));
    CHECK(db.metrics().nodes.size() == 3);

    std::vector<cql::future<cql::result>> crowd(20);
    for (auto& each : crowd) each = anywhere.execute(select_text, 1);
    cql::when_all(crowd).get();
    CHECK(distinct(w.take_coordinators()) == node_set{0});

    constexpr std::string_view conditional = "UPDATE ks.t SET v = '1' WHERE k = 1 IF EXISTS";
    w.cluster.stop(0);
    w.cluster.advance(1s);
    CHECK(w.readers(anywhere).size() == 2);
    CHECK(db.execute(select_text, 1).try_get().has_value() == local_too);
    check_error(failure_of(anywhere.execute(
                    cql::statement{conditional}.serial_consistency(consistency::local_serial))),
                cql::errc::no_node_available);
    check_error(failure_of(db.execute(cql::statement{select_text, 1}.consistency(consistency::local_serial))),
                cql::errc::no_node_available);

    w.cluster.start(0);
    w.cluster.advance(1s);
    CHECK(w.readers(anywhere) == node_set{0});
}

TEST_CASE("a slow local node is no reason to ask another datacenter") {
    world w{{.nodes = {{"eu"}, {"us"}}}};
    const cql::session db = w.connect(w.config().load_balancing(cql::dc_aware("eu", {1, true})));
    w.on_execute(cql::testing::delay{5s});
    db.execute(select_text, 1).get();
    CHECK(w.take_coordinators() == nodes{0});
}

TEST_CASE("a remote node that is dead or filtered out gives up its place") {
    world w{{.nodes = {{"eu"}, {"us", "good"}, {"us", "analytics"}, {"us", "dead"}},
             .simulation_seed = GENERATE(1, 2, 3)},
            3};
    w.cluster.stop(3);
    const auto keep = [](const cql::node& each) { return each.rack != "analytics"; };
    const cql::session db = w.connect(w.config()
                                          .consistency(cql::consistency::one)
                                          .load_balancing(cql::node_filter(cql::dc_aware("eu", {1}), keep)));
    w.cluster.advance(3min);
    w.cluster.stop(0);
    w.cluster.advance(1s);
    CHECK(w.readers(db) == node_set{1});
}

TEST_CASE("rack-aware routing prefers a replica in the rack, and then any replica") {
    world w{{.nodes = {{"eu", "a"}, {"eu", "b"}, {"eu", "a"}, {"eu", "b"}, {"us", "a"}}}, 2};
    const auto config = w.config().consistency(cql::consistency::one);
    const cql::session by_rack = w.connect(cql::config{config}.load_balancing(cql::rack_aware("eu", "b")));
    const cql::session db =
        w.connect(cql::config{config}.load_balancing(cql::token_aware(cql::rack_aware("eu", "b"))));
    CHECK(w.readers(by_rack) == node_set{1, 3});
    CHECK(w.readers(db) == node_set{1, 3});

    w.cluster.stop(1);
    w.cluster.advance(1s);
    CHECK(w.readers(by_rack) == node_set{3});
    CHECK(w.readers(db) == node_set{0, 2, 3});
}

TEST_CASE("conditional writes of all clients go to the same replica, whatever their racks") {
    world w{{.nodes = {{"eu", "a"}, {"eu", "b"}, {"eu", "c"}}}, 3};
    std::set<cql::endpoint> coordinators;
    for (const char* const rack : {"a", "b", "c"}) {
        const cql::session db = w.connect(
            w.config().load_balancing(cql::latency_aware(cql::token_aware(cql::rack_aware("eu", rack)))));
        for (int i = 0; i < 10; ++i)
            coordinators.insert(
                db.execute("UPDATE ks.t SET v = '1' WHERE k = ? IF EXISTS", 1).get().info().coordinator);
    }
    CHECK(coordinators.size() == 1);
}

TEST_CASE("of two replicas the less busy is taken") {
    world w{2, 2};
    const cql::session db = w.connect();
    w.cluster.add_fault({{.node = 0, .kind = request_kind::execute}, cql::testing::hold{}});
    std::vector<cql::future<cql::result>> writes(50);
    for (auto& each : writes) {
        each = db.execute(insert_text, 1, "1");
        w.cluster.advance(10ms);
    }
    CHECK(std::ranges::count(w.take_coordinators(), 0U) == 1);
    w.cluster.release_held();
}

TEST_CASE("latency-aware routing avoids a slow node, and later gives it another chance") {
    world w{3, 3};
    const cql::session db =
        w.connect(w.config().load_balancing(cql::latency_aware(cql::token_aware(cql::dc_aware()))));
    w.cluster.add_fault({{.node = 1, .kind = request_kind::execute}, cql::testing::delay{50ms}});
    for (int i = 0; i < 3; ++i) read_all(db);
    CHECK(w.readers(db) == node_set{0, 2});

    // It is still better than none.
    w.cluster.add_fault({{.kind = request_kind::execute, .times = 2}, server_says(cql::errc::bootstrapping)});
    CHECK(db.execute(select_text, 1).get().info().coordinator == w.cluster.endpoint(1));

    w.cluster.clear_faults();
    for (int second = 0; second < 12; ++second) {
        read_all(db);
        w.cluster.advance(1s);
    }
    CHECK(w.readers(db) == node_set{0, 1, 2});
}

TEST_CASE("a filtered node gets no pool and no request, even as the only replica") {
    world w{{.nodes = {{"eu", "a"}, {"eu", "analytics"}, {"eu", "a"}}}};
    const auto keep = [](const cql::node& each) { return each.rack != "analytics"; };
    const auto policy = GENERATE_COPY(cql::token_aware(cql::node_filter(cql::dc_aware(), keep)),
                                      cql::node_filter(cql::token_aware(cql::dc_aware()), keep));
    const cql::session db = w.connect(w.config().load_balancing(policy));
    CHECK(w.readers(db) == node_set{0, 2});
    CHECK(db.metrics().nodes.size() == 2);
}

TEST_CASE("a policy may change its mind about pools, and requests in flight finish") {
    world w{{.nodes = {{"eu"}, {"us"}}}};
    const auto policy = cql::make_policy<example::follow_the_sun>("eu", "us", 8h, 20h);
    const cql::session db = w.connect(
        w.config().load_balancing(cql::token_aware(policy)).heartbeat_interval(1h).refresh_interval(24h));
    CHECK(w.readers(db) == node_set{1});  // Virtual time starts at midnight.

    w.cluster.advance(8h - 5s);
    w.on_execute(cql::testing::delay{10s});
    auto across_the_change = db.execute(insert_text, 1, "1");
    w.cluster.advance(6s);
    CHECK(w.readers(db) == node_set{0});
    CHECK(db.metrics().nodes.size() == 1);
    CHECK(across_the_change.get().info().coordinator == w.cluster.endpoint(1));

    w.cluster.advance(12h);
    CHECK(w.readers(db) == node_set{1});
}

TEST_CASE("a policy that makes no sense is refused when it is made") {
    const auto refuses = [](const auto& make) { check_error(failure_of(make), cql::errc::bad_config); };
    refuses([] { return cql::token_aware({}); });
    refuses([] { return cql::node_filter(cql::round_robin(), {}); });
    refuses([] { return cql::latency_aware(cql::round_robin(), {.slow_factor = 0.5}); });
    refuses([] { return cql::logging_retry({}); });
    refuses([] { return cql::constant_reconnection(0s); });
    refuses([] { return cql::constant_speculation(-1s); });
    refuses([] { return cql::percentile_speculation(0.99); });
}
