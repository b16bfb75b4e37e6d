#include <algorithm>
#include <random>

#include <cql/session.hpp>

#include "io/moderator.hpp"
#include "io/timer.hpp"
#include "session/settings.hpp"
#include "session/write_clock.hpp"
#include "support/failures.hpp"
#include "types/statement_traits.hpp"

using namespace std::chrono_literals;
using test::check_error;
using test::failure_of;

TEST_CASE("a connection string is read as people write it") {
    const cql::config config{
        " CQL://db1, [::1]:9142 ,10.0.0.1:7/My%20ks/?DC=eu&timeout=1500 "
        "MS&consistency=Local_One&protocol=v4&\r\n"};
    const auto& values = config.values();
    CHECK(values.keyspace == "My ks");
    CHECK(values.local_datacenter == "eu");
    CHECK(values.timeout == 1500ms);
    CHECK(values.consistency == cql::consistency::local_one);
    CHECK(values.protocol == cql::protocol_version::v4);

    std::string contacts;
    for (const auto& each : cql::detail::parse_contact_points(values.contact_points))
        contacts += each.host + ' ' + std::to_string(each.port) + ';';
    CHECK(contacts == "db1 9042;::1 9142;10.0.0.1 7;");
    CHECK(cql::detail::parse_contact_points({"fe80::1"}).at(0).host == "fe80::1");
}

TEST_CASE("a password is taken whole, escaped or not") {
    const std::string password = GENERATE("a@b", "a/b?c", "a:b&c=d,e", "a?b@c");
    const cql::config config{"cqls://ada%40home:" + password + "@db1,db2/ks?tls_key_password=x@y"};
    CHECK(config.values().credentials->user == "ada@home");
    CHECK(config.values().credentials->password == password);
    CHECK(config.values().contact_points == std::vector<std::string>{"db1", "db2"});
    CHECK(config.values().tls->key_password == "x@y");
}

TEST_CASE("a config prints as its connection string, without the secrets") {
    const std::string every_setting =
        "@a,b:9142/"
        "k%20s?dc=e%26u&protocol=4&compression=lz4&schema_keyspaces=a,b&idempotent=true&consistency=one"
        "&serial_consistency=local_serial&page_size=7&timeout=2s&connect_timeout=1500ms&heartbeat_interval=1m"
        "&schema_agreement_timeout=3s&refresh_interval=1h&connect_in_background=true&retry_budget=0.25"
        "&connections_per_node=2&request_budget=1000&max_request_size=100&requests_per_connection=9&io_"
        "threads=3"
        "&slow_query_threshold=50ms&tls_ca=/etc/ca.pem&tls_certificate=c.pem&tls_key=k.pem&tls_server_name=db"
        "&tls_verify=chain&tls_key_password=";
    CHECK(to_string(cql::config{"cqls://ada:hunter2" + every_setting + "hunter3"}) ==
          "cqls://ada:***" + every_setting + "***");
    CHECK(to_string(cql::config{}) == "cql://127.0.0.1");
    CHECK(to_string(cql::config{}.tls({.key = cql::pem::text("hunter4")})) == "cqls://127.0.0.1?tls_key=***");
}

TEST_CASE("a bad connection string or setting is refused with its cause") {
    const auto [text, cause] = GENERATE(table<const char*, const char*>({
        {"127.0.0.1", "must start with cql://"},
        {"cql://", "no contact point"},
        {"cql://127.0.0.1:0", "port from 1 to 65535"},
        {"cql://127.0.0.1:99999", "port from 1 to 65535"},
        {"cql://[::1", "[IPv6 address]:port"},
        {"cql://127.0.0.1/a/b", "only a keyspace"},
        {"cql://127.0.0.1/a%2", "two hexadecimal digits"},
        {"cql://127.0.0.1?timout=2s", "no setting \"timout\"; did you mean timeout?"},
        {"cql://127.0.0.1?local_datacenter=eu", "did you mean dc?"},
        {"cqls://127.0.0.1?tls_cert=a.pem", "did you mean tls_certificate?"},
        {"cql://127.0.0.1?password=hunter2", "before the hosts"},
        {"cql://127.0.0.1?tls_ca=a.pem", "needs cqls://"},
        {"cqls://127.0.0.1?tls_verify=yes", "full, chain or none"},
        {"cqls://127.0.0.1?tls_ca=/nowhere/ca.pem", "/nowhere/ca.pem cannot be read: No such file"},
        {"cqls://127.0.0.1?tls_key_password=a&hunter2", "%26"},
        {"cql://127.0.0.1?retry_budget=lots", "such as 0.1"},
        {"cql://127.0.0.1?timeout=2", "with a unit"},
        {"cql://127.0.0.1?timeout=9999999999h", "with a unit"},
        {"cql://127.0.0.1?timeout=0s", "above zero"},
        {"cql://127.0.0.1?dc", "has no value"},
        {"cql://127.0.0.1?io_threads=0", "io_threads must be from 1"},
        {"cql://127.0.0.1?serial_consistency=one", "serial or local_serial"},
        {"cql://ada@127.0.0.1", "both a user and a password"},
        {"cql://db:9042?user=ada@corp.test&password=hunter2", "before the hosts"},
        {"cqls://ada:pw@db?timout=2s&tls_key_password=p@hunter2", "did you mean timeout?"},
        {"cql://db:9042?login=ada@corp.test&secret=hunter2", "%40"},
        {"cqls://127.0.0.1?tls_ca=-----BEGIN%20hunter2", "pem::text"},
        {"cql://ada:hunter2", "port from 1 to 65535"},
        {"cql://ada:hunter2%@127.0.0.1", "%25"},
        {"ada:hunter2@127.0.0.1", "must start with cql://"},
    }));
    const cql::error failure = failure_of(cql::connect(text));
    check_error(failure, cql::errc::bad_config, {cause});
    CHECK_THAT(failure.what(), !contains("hunter2"));
}

TEST_CASE("a setting that would do nothing is refused") {
    const auto both = cql::config{"cql://127.0.0.1?dc=eu"}.load_balancing(cql::dc_aware());
    check_error(failure_of(cql::connect(both)), cql::errc::bad_config, {"only applies to the default"});
    check_error(failure_of([] { return cql::exponential_reconnection(2s, 1s); }), cql::errc::bad_config);
}

TEST_CASE("statements are classified by their words, not by what is in strings, names or comments") {
    using cql::detail::classify;
    using kind = cql::detail::statement_traits::kind;
    CHECK(classify("-- insert\r\n /* use */ SeLeCt * FROM t").is == kind::select);
    CHECK(classify("CREATE TABLE IF NOT EXISTS t (k int PRIMARY KEY)").is == kind::other);
    CHECK(classify("").is == kind::other);
    CHECK(classify("SELECT '?', \"?\", $$?$$ FROM t WHERE a = ? AND b=? // ?").markers == 2);

    CHECK(classify("DELETE FROM t WHERE k = 1 if exists").conditional);
    CHECK(!classify("INSERT INTO t (k, \"if\", gif) VALUES (1, 'it''s if', 2)").conditional);
    CHECK(classify("UPDATE t SET v = 1 WHERE k IN (?, ?)").many_partitions);
    CHECK(classify("BEGIN BATCH INSERT INTO t (k) VALUES (?) APPLY BATCH").many_partitions);

    for (const char* const change :
         {"n = n + 1", "n=n-1", "\"N\" = \"N\" + -2", "n += 1", "v = 1, n -= (bigint) 3"}) {
        CHECK(classify(std::string{"UPDATE t SET "} + change + " WHERE k = 1").counter);
    }
    for (const char* const change : {"n = -1", "n = 1 + 2", "s = s + {1}", "s = s - ?", "v = 'n = n + 1'"}) {
        CHECK(!classify(std::string{"UPDATE t SET "} + change + " WHERE k = 1").counter);
    }
}

TEST_CASE("timestamps rise within a partition without running ahead of the clock") {
    cql::detail::write_clock clock;
    const auto partition = [](int k) {
        return *cql::token::of(cql::partitioner::murmur3, std::as_bytes(std::span{&k, 1}));
    };

    // Ten million writes a second.
    std::chrono::system_clock::time_point now{1'700'000'000s};
    std::chrono::nanoseconds furthest_ahead{};
    for (int k = 0; k < 100'000; ++k, now += 100ns)
        furthest_ahead = std::max(furthest_ahead, clock.next(partition(k), now) - now);
    CHECK(furthest_ahead < 10us);

    const auto first = clock.next(partition(1), now);
    const auto after_step_back = clock.next(partition(1), now - 1h);
    const auto unplaced = clock.next(now - 1h);
    CHECK(after_step_back > first);
    CHECK(unplaced > after_step_back);
    CHECK(clock.next(partition(2), now - 1h) > unplaced);
}

TEST_CASE("deadlines fire in order, however they were added and cancelled") {
    std::mt19937 random{7};
    cql::io::deadline_queue queue;
    std::vector<std::unique_ptr<cql::io::timer>> timers;
    std::vector<int> fired;
    std::vector<int> expected;
    for (int i = 0; i < 2000; ++i) {
        const int due = i + (random() % 4 == 0 ? static_cast<int>(random() % 3000) : 500);
        queue.add(*timers.emplace_back(std::make_unique<cql::io::timer>([&, due] { fired.push_back(due); })),
                  cql::io::instant{due * 1ms});
        if (i % 5 == 0) {
            timers.pop_back();
        } else if (due <= 3000) {
            expected.push_back(due);
        }
    }
    std::ranges::sort(expected);
    queue.fire_until(cql::io::instant{3000ms});
    CHECK(fired == expected);
    CHECK(queue.earliest() > cql::io::instant{3000ms});
}

TEST_CASE("a loop rests only when that gathers answers, and briefly beside their latency") {
    const auto rest_after = [](int in_flight, int answers, cql::io::duration latency,
                               std::size_t bytes = 100) {
        const cql::io::instant now{1h};
        cql::io::moderator traffic;
        for (int i = 0; i < in_flight + answers; ++i) traffic.on_send();
        traffic.on_read(bytes, now);
        for (int i = 0; i < answers; ++i) traffic.on_end(i == 0 ? latency : 2 * latency);
        const cql::io::duration rest = traffic.end_of_rest().value_or(now) - now;
        CHECK_FALSE(traffic.end_of_rest());
        return rest;
    };
    CHECK(rest_after(64, 2, 400us) == 100us);
    CHECK(rest_after(1024, 2, 8ms) == 200us);
    CHECK(rest_after(31, 1, 800us) == 0us);
    CHECK(rest_after(64, 1, 1s) == 0us);
    CHECK(rest_after(64, 33, 800us) == 0us);
    CHECK(rest_after(64, 0, 800us) == 0us);
    CHECK(rest_after(64, 1, 800us, 100'000) == 0us);
}
