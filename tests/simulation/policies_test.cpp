#include <set>

#include "simulation/world.hpp"

using namespace test;
using nodes = std::vector<std::size_t>;

namespace {

/// Sends everything to the highest address that is up, and never connects to `shunned`.
class highest_address_first : public cql::load_balancing_policy {
public:
    explicit highest_address_first(cql::endpoint shunned) : shunned_{shunned} {}

    void update(const cql::metadata& cluster) override { cluster_ = cluster; }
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

class always final : public cql::retry_policy {
public:
    explicit always(std::function<cql::retry_decision()> decision) : decision_{std::move(decision)} {}
    cql::retry_decision decide(const cql::failed_attempt&, cql::policy_context&) override {
        return decision_();
    }

private:
    std::function<cql::retry_decision()> decision_;
};

auto always_retry(cql::retry_decision decision) {
    return cql::make_policy<always>([=] { return decision; });
}

class every_minute final : public cql::reconnection_policy {
public:
    std::chrono::nanoseconds delay(std::size_t, cql::policy_context&) override { return 1min; }
};

std::set<std::size_t> distinct(const nodes& all) { return {all.begin(), all.end()}; }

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

TEST_CASE("a retry policy of the user's own decides where a failed request goes") {
    world w;
    const cql::session insisting = w.connect(w.config().retry(always_retry(cql::retry_decision::same_node)));
    const cql::session moving_on = w.connect(w.config().retry(always_retry(cql::retry_decision::next_node)));
    const cql::session giving_up = w.connect(w.config().retry(always_retry(cql::retry_decision::fail)));

    w.on_execute(server_says(cql::errc::server_overloaded), 7);
    CHECK(insisting.execute(select_text, 1).get().info().attempts == 8);
    const nodes insisted = w.take_coordinators();
    CHECK(insisted == nodes(8, insisted.at(0)));

    w.on_execute(server_says(cql::errc::server_overloaded), 3);
    CHECK(failure_of(moving_on.execute(select_text, 1)).attempts().size() == 3);
    CHECK(distinct(w.take_coordinators()).size() == 3);

    w.on_execute(server_says(cql::errc::server_overloaded));
    check_error(failure_of(giving_up.execute(select_text, 1)), cql::errc::server_overloaded);
    CHECK(w.take().size() == 1);
}

TEST_CASE("what a policy throws fails only the request at hand") {
    world w;
    const auto broken =
        cql::make_policy<always>([]() -> cql::retry_decision { throw std::domain_error{"bug"}; });
    const cql::session db = w.connect(w.config().retry(broken));
    w.on_execute(server_says(cql::errc::server_overloaded));
    CHECK_THROWS_AS(db.execute(select_text, 1).get(), std::domain_error);
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "1");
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

TEST_CASE("the default policy retries only where another try may help") {
    struct example {
        cql::testing::reply_error error;
        std::size_t attempts;
        std::size_t nodes;
    };
    const auto [error, attempts, node_count] =
        GENERATE(example{server_says(cql::errc::unavailable), 2, 2},
                 example{server_says(cql::errc::bootstrapping), 3, 3},
                 example{server_says(cql::errc::server_error), 3, 3},
                 example{server_says(cql::errc::invalid_query), 1, 1},
                 example{server_says(cql::errc::read_timeout, {.required = 2, .received = 2}), 2, 1},
                 example{server_says(cql::errc::read_timeout, {.required = 2, .received = 1}), 1, 1},
                 example{server_says(cql::errc::write_timeout, {.write_type = "BATCH_LOG"}), 2, 1},
                 example{server_says(cql::errc::write_timeout, {.write_type = "SIMPLE"}), 1, 1});
    world w;
    const cql::session db = w.connect();
    w.on_execute(error, std::nullopt);
    CHECK(failure_of(db.execute(select_text, 1)).attempts().size() == attempts);
    CHECK(distinct(w.take_coordinators()).size() == node_count);
}

TEST_CASE("no policy can send a write again that may have run") {
    const auto action = GENERATE(
        cql::testing::fault_action{cql::testing::close_connection{.apply = true}},
        cql::testing::fault_action{server_says(cql::errc::write_timeout, {.write_type = "BATCH_LOG"})},
        cql::testing::fault_action{server_says(cql::errc::server_overloaded)});
    world w;
    const cql::session db = w.connect(w.config().retry(always_retry(cql::retry_decision::next_node)));

    w.on_execute(action);
    CHECK(failure_of(db.execute(insert_text, 1, "once")).outcome() == cql::outcome::unknown);
    CHECK(w.take().size() == 1);

    for (const char* const never :
         {"UPDATE ks.c SET n = n + 1 WHERE k = 1", "INSERT INTO ks.t (k) VALUES (1) IF NOT EXISTS"}) {
        w.cluster.advance(1s);
        w.cluster.add_fault({{.text_contains = never}, server_says(cql::errc::write_timeout)});
        CHECK(failure_of(db.execute(cql::statement{never}.idempotent())).attempts().size() == 1);
    }

    w.on_execute(action);
    db.execute(cql::statement{insert_text, 1, "marked"}.idempotent()).get();
    const auto attempts = w.take();
    REQUIRE(attempts.size() == 2);
    CHECK(attempts[0].timestamp);
    CHECK(attempts[0].timestamp == attempts[1].timestamp);
}

TEST_CASE("a write that certainly did not run is tried elsewhere") {
    world w;
    const cql::session db = w.connect();
    w.on_execute(server_says(cql::errc::bootstrapping));
    CHECK(db.execute(insert_text, 1, "x").get().info().attempts == 2);

    w.on_execute(server_says(cql::errc::unavailable), 2);
    CHECK(failure_of(db.execute(insert_text, 1, "y")).outcome() == cql::outcome::not_executed);

    w.on_execute(server_says(cql::errc::server_overloaded));
    w.on_execute(server_says(cql::errc::unavailable));
    CHECK(failure_of(db.execute(cql::statement{insert_text, 1, "z"}.idempotent())).outcome() ==
          cql::outcome::unknown);
}

TEST_CASE("the nearest option wins") {
    world w{1};
    const cql::session db = w.connect(w.config().consistency(cql::consistency::one));
    cql::prepared select = db.prepare(select_text).get();
    db.execute(select.bind(1)).get();
    select.consistency(cql::consistency::quorum);
    db.execute(select.bind(1)).get();
    db.execute(select.bind(1).consistency(cql::consistency::all)).get();

    std::vector<cql::consistency> sent;
    for (const auto& request : w.take()) sent.push_back(request.consistency);
    CHECK(sent == std::vector{cql::consistency::one, cql::consistency::quorum, cql::consistency::all});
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
