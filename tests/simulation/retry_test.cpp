#include <algorithm>

#include "simulation/world.hpp"

using namespace test;
using cql::consistency;
using nodes = std::vector<std::size_t>;

namespace {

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

/// Every built-in policy, and one that retries whatever it is asked about.
auto any_policy() {
    return Catch::Generators::values<cql::policy_factory<cql::retry_policy>>(
        {cql::default_retry(), cql::fallthrough_retry(), cql::downgrading_retry(),
         cql::logging_retry(cql::downgrading_retry()), always_retry(cql::retry_decision::next_node)});
}

}  // namespace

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
                 example{server_says(cql::errc::read_failure), 1, 1},
                 example{server_says(cql::errc::read_timeout, {.required = 2, .received = 1}), 3, 1},
                 example{server_says(cql::errc::write_timeout, {.write_type = "SIMPLE"}), 3, 1});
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

TEST_CASE("a counter or append that was applied is seen once, under every policy and with speculation") {
    world w{3, 3};
    const auto policy = GENERATE(any_policy());
    const cql::session db =
        w.connect(w.config().retry(policy).speculation(cql::constant_speculation(1ms, 2)));
    db.execute("CREATE TABLE ks.c (k int PRIMARY KEY, n counter)").get();
    db.execute("CREATE TABLE ks.l (k int PRIMARY KEY, l list<int>)").get();
    const cql::server_details partly{
        .consistency = consistency::local_quorum, .required = 2, .received = 1, .write_type = "SIMPLE"};
    const std::vector<cql::testing::fault_action> mishaps{
        server_says(cql::errc::write_timeout, partly), server_says(cql::errc::write_failure, partly),
        cql::testing::drop_reply{}, cql::testing::close_connection{.apply = true}};

    for (const char* const text :
         {"UPDATE ks.c SET n = n + 1 WHERE k = 1", "UPDATE ks.l SET l = l + [1] WHERE k = 1"}) {
        for (const auto& mishap : mishaps) {
            w.cluster.add_fault({{.text_contains = text, .times = 1}, mishap});
            CHECK(failure_of(db.execute(text)).outcome() == cql::outcome::unknown);
            w.cluster.advance(1s);
            CHECK(std::ranges::count(w.take(request_kind::query), text,
                                     &cql::testing::received_request::text) == 1);
        }
    }
    CHECK(db.execute("SELECT n FROM ks.c").get().one<std::int64_t>() == 2);
    CHECK(db.execute("SELECT l FROM ks.l").get().one<std::vector<int>>().size() == 2);
}

TEST_CASE("a conditional write is never replayed, and a serial level is never lowered") {
    world w{3, 3};
    const auto policy = GENERATE(any_policy());
    const cql::session db = w.connect(w.config().retry(policy));
    const auto conditional = cql::statement{"UPDATE ks.t SET v = ? WHERE k = 1 IF EXISTS", "x"}.idempotent();
    db.execute(conditional).get();
    w.take();
    for (const cql::errc code : {cql::errc::write_timeout, cql::errc::cas_write_unknown}) {
        w.on_execute(server_says(
            code, {.consistency = consistency::serial, .required = 2, .received = 1, .write_type = "CAS"}));
        CHECK(failure_of(db.execute(conditional)).outcome() == cql::outcome::unknown);
        CHECK(w.take().size() == 1);
    }

    for (const std::size_t node : {1, 2}) w.cluster.stop(node);
    w.cluster.advance(1s);
    check_error(failure_of(db.execute(cql::statement{select_text, 1}.consistency(consistency::serial))),
                cql::errc::unavailable);
    for (const auto& each : w.take()) CHECK(each.consistency == consistency::serial);
    check_error(failure_of(db.execute(conditional)), cql::errc::unavailable);
    for (const auto& each : w.take()) CHECK(each.consistency == consistency::local_quorum);
}

TEST_CASE("no policy can move a request to or from a serial level") {
    world w;
    const auto [given, asked] = GENERATE(std::pair{consistency::serial, consistency::one},
                                         std::pair{consistency::one, consistency::serial});
    const cql::session db =
        w.connect(w.config().retry(always_retry(cql::retry_decision::same_node.at(asked))));
    w.on_execute(server_says(cql::errc::unavailable));
    check_error(failure_of(db.execute(cql::statement{select_text, 1}.consistency(given))),
                cql::errc::unavailable);
    CHECK(w.take().size() == 1);
}

TEST_CASE("downgrading takes the highest level that can be met, and the result says so") {
    world w{3, 3};
    const cql::session db = w.connect(w.config().retry(cql::logging_retry(cql::downgrading_retry())));
    const auto level_after = [&](consistency wanted) {
        const cql::result answer =
            db.execute(cql::statement{insert_text, 1, "secret"}.consistency(wanted)).get();
        CHECK(answer.info().downgraded == (answer.info().consistency != wanted));
        CHECK(w.take().back().consistency == answer.info().consistency);
        return answer.info().consistency;
    };
    CHECK(level_after(consistency::all) == consistency::all);
    w.cluster.stop(2);
    w.cluster.advance(1s);
    CHECK(level_after(consistency::all) == consistency::two);
    CHECK(level_after(consistency::quorum) == consistency::quorum);
    w.cluster.stop(1);
    w.cluster.advance(1s);
    CHECK(level_after(consistency::quorum) == consistency::one);
    CHECK(level_after(consistency::local_quorum) == consistency::local_one);
    CHECK_THAT(w.log.text(),
               contains("retrying on the same node at LOCAL_ONE after failure 1") && !contains("secret"));

    w.on_execute(server_says(cql::errc::read_timeout,
                             {.consistency = consistency::all, .required = 3, .received = 1}));
    CHECK(db.execute(cql::statement{select_text, 1}.consistency(consistency::all)).get().info().downgraded);
    check_error(failure_of(w.connect(w.config().consistency(consistency::one))
                               .execute(cql::statement{select_text, 1}.consistency(consistency::quorum))),
                cql::errc::unavailable);
}

TEST_CASE("fall-through retries nothing") {
    world w;
    const cql::session db = w.connect(w.config().retry(cql::fallthrough_retry()));
    w.on_execute(cql::testing::close_connection{});
    check_error(failure_of(db.execute(select_text, 1)), cql::errc::connection_lost);
    w.on_execute(server_says(cql::errc::bootstrapping));
    check_error(failure_of(db.execute(select_text, 1)), cql::errc::bootstrapping);
}

TEST_CASE("the retry budget keeps retries from multiplying the load of a struggling cluster") {
    world w{3, 3};
    const double fraction = GENERATE(0.1, 100.0);
    const cql::session db = w.connect(w.config().retry_budget(fraction));
    w.on_execute(server_says(cql::errc::server_overloaded), std::nullopt);
    for (int wave = 0; wave < 50; ++wave) {
        std::vector<cql::future<cql::result>> reads(20);
        for (auto& each : reads) each = db.execute(select_text, 1);
        for (const auto& each : cql::when_all(reads).get())
            CHECK(each.error().code() == cql::errc::server_overloaded);
    }
    const std::size_t sent = w.take().size();
    CHECK((fraction < 1 ? sent < 1250 : sent == 3000));
    CHECK((db.metrics().over_retry_budget > 0) == (fraction < 1));

    w.cluster.advance(1min);
    CHECK(failure_of(db.execute(select_text, 1)).attempts().size() == 3);
}

TEST_CASE("one bad node, or a lost connection, does not use up the retry budget") {
    world w{3, 3};
    const cql::session db = w.connect(w.config().retry_budget(0));
    w.cluster.add_fault(
        {{.node = 0, .kind = request_kind::execute}, server_says(cql::errc::server_overloaded)});
    std::vector<cql::future<cql::result>> burst(600);
    for (auto& each : burst) each = db.execute(select_text, 1);
    for (const auto& each : cql::when_all(burst).get()) CHECK(each.has_value());
    CHECK(db.metrics().retries > 150);

    w.cluster.clear_faults();
    w.cluster.add_fault({{.node = 0, .kind = request_kind::execute}, cql::testing::hold{}});
    std::vector<cql::future<cql::result>> reads(600);
    for (auto& each : reads) each = db.execute(select_text, 1);
    w.cluster.advance(100ms);
    w.cluster.stop(0);
    for (const auto& each : cql::when_all(reads).get()) CHECK(each.has_value());
}

TEST_CASE("an earlier write does not overwrite a later one, however it is sent again") {
    world w{2, 2};
    const cql::session db = w.connect();
    const int way = GENERATE(0, 1, 2);
    w.on_execute(way == 2 ? cql::testing::fault_action{server_says(cql::errc::unprepared)}
                          : cql::testing::stop_reading{});
    if (way == 2) w.cluster.add_fault({{.kind = request_kind::prepare}, cql::testing::delay{1s}});
    auto earlier = db.execute(cql::statement{insert_text, 1, "earlier"}.idempotent());
    w.cluster.advance(100ms);
    const auto first = w.take().at(0);
    const cql::metadata cluster = db.metadata();
    const auto other =
        std::ranges::find(cluster.nodes(), w.cluster.endpoint(1 - first.node), &cql::node::endpoint);
    db.execute(cql::statement{insert_text, 1, "later"}.route_to(*other)).get();

    if (way == 0) w.cluster.stop(first.node), w.cluster.start(first.node);
    earlier.get();
    CHECK(w.take().back().timestamp == first.timestamp);
    w.cluster.release_held();
    w.cluster.advance(1s);
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "later");
}
