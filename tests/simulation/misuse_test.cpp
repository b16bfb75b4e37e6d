// What a program is told when it asks for the impossible, and what becomes of its own code's exceptions.
#include <variant>

#include <cql/mapper.hpp>

#include "simulation/world.hpp"

using namespace test;

namespace misuse {

struct same_column_twice {
    std::string v;
    std::string V;
};
BOOST_DESCRIBE_STRUCT(same_column_twice, (), (v, V))

struct with_number {
    static constexpr std::string_view cql_name = "number";
    int id = 0;
    int content = 0;
};
struct with_text {
    static constexpr std::string_view cql_name = "text";
    int id = 0;
    std::string content;
};
BOOST_DESCRIBE_STRUCT(with_number, (), (id, content))
BOOST_DESCRIBE_STRUCT(with_text, (), (id, content))

struct broken_reconnection final : cql::reconnection_policy {
    std::chrono::nanoseconds delay(std::size_t, cql::policy_context&) override {
        throw std::runtime_error{"no delay"};
    }
};

/// Takes the nodes in turn, and throws whenever it hears how an attempt went.
struct broken_watcher final : cql::load_balancing_policy {
    void update(const cql::metadata& now, cql::policy_context& context) override {
        in_turn->update(now, context);
        watch = context.watch_attempts([](const cql::finished_attempt&) { throw std::runtime_error{"no"}; });
    }
    void plan(const cql::routing_info& request, cql::policy_context& context,
              std::vector<const cql::node*>& nodes) override {
        in_turn->plan(request, context, nodes);
    }

    std::unique_ptr<cql::load_balancing_policy> in_turn = cql::round_robin()();
    cql::attempt_watch watch;
};

}  // namespace misuse

TEST_CASE("every error code has a name and a message of its own") {
    std::set<std::string> names;
    std::set<std::string> messages;
    const int last = std::to_underlying(cql::errc::bad_checkpoint);
    for (int number = 1; number <= last; ++number) {
        const std::error_code code = static_cast<cql::errc>(number);
        names.emplace(to_string(static_cast<cql::errc>(number)));
        messages.insert(code.message());
    }
    CHECK(std::ssize(names) == last);
    CHECK(std::ssize(messages) == last);
    CHECK(!messages.contains("unknown error"));
    CHECK(cql::error_category().message(last + 1) == "unknown error");
    CHECK(cql::error_category().name() == std::string{"cql"});
}

TEST_CASE("an expected throws when it is asked for what it does not hold") {
    const cql::expected<int> good{1};
    check_error(failure_of([&] { return good.error(); }), cql::errc::invalid_argument, {"has_value()"});
    const cql::expected<int> bad{cql::error{cql::errc::timeout, "too slow"}};
    check_error(failure_of([&] { return *bad; }), cql::errc::timeout, {"too slow"});
}

TEST_CASE("a request that the protocol cannot express fails without being sent") {
    world w{1};
    const cql::session db = w.connect();
    const cql::statement write{insert_text, 1, "one"};
    const auto check_refused = [&](auto request, cql::errc code, const char* why) {
        const cql::error refusal = failure_of(db.execute(std::move(request)));
        check_error(refusal, code, {why});
        CHECK(refusal.outcome() == cql::outcome::not_executed);
    };
    const auto before_1970 = std::chrono::system_clock::time_point{} - 1s;
    constexpr auto invalid = cql::errc::invalid_argument;
    check_refused(auto{write}.timestamp(before_1970), invalid, "before 1970");
    check_refused(auto{write}.now_in_seconds(before_1970), invalid, "between 1970 and 2106");
    check_refused(auto{write}.keyspace(""), invalid, "from 1 to 255 bytes");
    check_refused(auto{write}.keyspace(std::string(256, 'k')), invalid, "from 1 to 255 bytes");
    check_refused(auto{write}.custom_payload({{std::string(65'536, 'n'), {}}}), invalid, "custom payload");

    cql::batch too_many;
    for (int i = 0; i < 65'536; ++i) too_many.add(write);
    check_refused(std::move(too_many), cql::errc::request_too_large, "65536 statements");

    CHECK(w.cluster.take_requests().empty());
}

TEST_CASE("a column that is not there, or is wanted twice, is named") {
    world w{1};
    const cql::result found = w.connect().execute(select_text, 1).get();
    check_error(failure_of([&] { return found.one<cql::row>().get<std::string>(1); }),
                cql::errc::no_such_column, {"no column 1", "counting from 0"});
    check_error(failure_of([&] { return found.one<misuse::same_column_twice>(); }), cql::errc::no_such_column,
                {"both match column \"v\""});
}

TEST_CASE("a stream that was collected cannot be read again") {
    world w{1};
    auto keys = w.connect().query<int>("SELECT k FROM ks.t");
    const auto collect = [&] { return std::move(keys).collect().get(); };
    CHECK(!collect().empty());
    check_error(failure_of([&] { return keys.begin(); }), cql::errc::invalid_argument, {"collected"});
}

TEST_CASE("the structs of a variant must agree on the type of a column") {
    using content = std::variant<misuse::with_number, misuse::with_text>;
    check_error(
        failure_of([] { return cql::model<content, cql::partition_key<&misuse::with_number::id>>{"t"}; }),
        cql::errc::invalid_argument, {"content is int in one struct", "text in another"});
}

TEST_CASE("a password with a NUL, which PLAIN cannot carry, is refused") {
    world w{1};
    w.cluster.set_login(cql::credentials{"ada", "secret"});
    check_error(failure_of(cql::connect(w.config().credentials("ada", std::string{"secret\0x", 8}))),
                cql::errc::bad_credentials, {"NUL"});
}

TEST_CASE("connecting fails if the load-balancing policy leaves no node to use") {
    world w{2};
    const auto only = [&](auto keep) {
        return w.config().load_balancing(cql::node_filter(cql::round_robin(), keep));
    };
    check_error(failure_of(cql::connect(only([](const cql::node&) { return false; }))), cql::errc::bad_config,
                {"ignores every node"});

    const cql::endpoint second = w.cluster.endpoint(1);
    w.cluster.stop(1);
    const cql::error unreachable =
        failure_of(cql::connect(only([=](const cql::node& each) { return each.endpoint == second; })));
    check_error(unreachable, cql::errc::connect_failed, {"found the cluster"});
    REQUIRE(unreachable.attempts().size() == 1);
    CHECK(unreachable.attempts()[0].node == second);
}

TEST_CASE("a reconnection policy that throws is logged, and the session still reconnects") {
    world w{1};
    const cql::session db =
        w.connect(w.config().reconnection(cql::make_policy<misuse::broken_reconnection>()));
    w.cluster.stop(0);
    w.cluster.advance(5s);
    w.cluster.start(0);
    w.cluster.advance(2s);
    read_all(db);
    CHECK_THAT(w.log.text(), contains("the reconnection policy threw"));
}

TEST_CASE("a policy that throws while it watches attempts fails no request") {
    world w{1};
    read_all(w.connect(w.config().load_balancing(cql::make_policy<misuse::broken_watcher>())));
    CHECK_THAT(w.log.text(), contains("threw while watching attempts"));
}

TEST_CASE("a callback still runs if its executor throws") {
    world w{1};
    const auto full = [](std::function<void()>&&) { throw std::runtime_error{"the queue is full"}; };
    std::string value;
    w.connect().execute(select_text, 7).via(full).then([&](cql::expected<cql::result> found) {
        value = found->one<std::string>();
    });
    w.cluster.advance(1s);
    CHECK(value == "7");
    CHECK_THAT(w.log.text(), contains("an executor threw"));
}

TEST_CASE("a callback cannot make a testing cluster wait for itself") {
    world w{1};
    std::optional<cql::error> refusal;
    w.connect().execute(select_text, 1).then([&](const cql::expected<cql::result>&) {
        refusal = failure_of([&] { w.cluster.advance(1s); });
    });
    w.cluster.advance(1s);
    REQUIRE(refusal);
    check_error(*refusal, cql::errc::would_deadlock, {"inside a callback"});
}
