#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "simulation/world.hpp"

using namespace test;
using cql::compression;
using cql::protocol_version;

namespace {

/// Long, and worth compressing.
std::string long_text(std::size_t size) {
    std::string text;
    for (std::size_t i = 0; text.size() < size; ++i) text += std::to_string(i * i % 9973);
    return text;
}

}  // namespace

TEST_CASE("compression is asked for only where the node offers it and the version allows it") {
    const auto [wanted, highest] =
        GENERATE(table<compression, protocol_version>({{compression::lz4, protocol_version::v3},
                                                       {compression::lz4, protocol_version::v4},
                                                       {compression::lz4, protocol_version::v5},
                                                       {compression::snappy, protocol_version::v5}}));
    world w{{.nodes = {{}, {.offers_compression = false}}, .max_protocol = highest}};
    const cql::session db = w.connect(w.config().compression(wanted));
    for (const cql::node& member : db.metadata().nodes()) {
        for (const std::size_t size : {0, 600, 300'000}) {
            const cql::session there = db.with(cql::options{}.route_to(member));
            there.execute(insert_text, 1, long_text(size)).get();
            CHECK((there.execute(select_text, 1).get().one<std::string>() == long_text(size)));
        }
    }
    for (const auto& request : w.take()) {
        CHECK(request.compression == (request.node == 0 ? wanted : compression::none));
        CHECK(request.version == (wanted == compression::snappy ? protocol_version::v4 : highest));
    }
    CHECK_THAT(w.log.text(), contains("not compressing for 127.0.0.2"));
}

TEST_CASE("in a mixed cluster every node is used, whichever is contacted first") {
    world w{{.nodes = {{},
                       {.max_protocol = protocol_version::v4},
                       {.max_protocol = protocol_version::v4, .refuses_in_own_version = true},
                       {.max_protocol = protocol_version::v3, .refuses_in_own_version = true}}}};
    const std::size_t first = GENERATE(0, 1, 2, 3);
    const auto config = w.config().contact_points({to_string(w.cluster.endpoint(first))});
    const cql::session db = w.connect(config);

    for (int k = 0; k < 40; ++k)
        CHECK(db.execute(select_text, k).get().one<std::string>() == std::to_string(k));
    const auto coordinators = w.take_coordinators();
    CHECK(std::set<std::size_t>(coordinators.begin(), coordinators.end()).size() == 4);

    if (first == 0) {
        // What needs v5 goes to the one node that has it.
        for (int k = 0; k < 10; ++k) db.execute(cql::statement{select_text, k}.now_in_seconds({})).get();
        CHECK(w.take_coordinators() == std::vector<std::size_t>(10, 0));
    } else {
        check_error(failure_of(cql::connect(cql::config{config}.protocol(protocol_version::v5))),
                    cql::errc::unsupported_protocol, {"v5"});
    }
}

TEST_CASE("what a protocol version lacks is refused, not dropped") {
    world w{1};
    const cql::session db = w.connect(w.config().protocol(protocol_version::v3));
    const auto refused = [&](const auto& request, const char* cause) {
        const cql::error failure = failure_of(db.execute(request));
        check_error(failure, cql::errc::unsupported_protocol, {cause});
        CHECK(failure.outcome() == cql::outcome::not_executed);
    };
    refused(cql::statement{insert_text, 1, cql::unset}, "cql::unset needs protocol v4");
    refused(cql::batch{}.add(insert_text, 2, "x").add(insert_text, 1, cql::unset), "cql::unset");
    refused(cql::statement{select_text, 1}.custom_payload({{"a", {}}}), "custom payload");
    refused(cql::statement{select_text, 1}.now_in_seconds({}), "now_in_seconds");
    refused(cql::statement{"SELECT * FROM t"}.keyspace("ks"), "keyspace.table");
    CHECK(db.execute(select_text, 1).get().one<std::string>() == "1");
}

TEST_CASE("a damaged v5 segment closes its connection, and never gives wrong data") {
    world w{1};
    const cql::session db = w.connect(w.config().compression(GENERATE(compression::none, compression::lz4)));
    db.execute(insert_text, 1, long_text(2000)).get();
    for (const std::size_t offset : {0, 2, 4, 7, 9, 20, 500, 1000}) {
        w.on_execute(cql::testing::corrupt_reply{offset});
        check_error(failure_of(db.execute(cql::statement{select_text, 1}.idempotent(false))),
                    cql::errc::malformed_message, {"checksum"});

        w.on_execute(cql::testing::corrupt_reply{offset});
        const cql::result retried = db.execute(select_text, 1).get();
        CHECK(retried.info().attempts == 2);
        CHECK((retried.one<std::string>() == long_text(2000)));
    }
}

TEST_CASE("a node that stops reading holds up only what was written to it") {
    world w{2, 2};
    const cql::session db = w.connect();
    w.cluster.add_fault(
        {{.node = 0, .kind = request_kind::execute, .times = 1}, cql::testing::stop_reading{}});
    const std::string large(200'000, 'x');
    std::vector<cql::future<cql::result>> writes(100);
    for (auto& each : writes) each = db.execute(insert_text, 1, large);
    w.cluster.advance(5s);
    CHECK(std::ranges::count(writes, true, &cql::future<cql::result>::ready) > 80);
    w.cluster.release_held();
    for (auto& each : writes) each.get();
}

TEST_CASE("a large write that times out half sent leaves the frames behind it whole") {
    world w{1};
    const cql::session db =
        w.connect(w.config()
                      .protocol(GENERATE(cql::protocol_version::v4, cql::protocol_version::v5))
                      .compression(GENERATE(cql::compression::none, cql::compression::lz4)));
    std::string large(3'000'000, ' ');
    std::ranges::generate(
        large, [random = std::minstd_rand{}]() mutable { return static_cast<char>('!' + random() % 90); });
    const cql::prepared insert = db.prepare(insert_text).get();
    const cql::prepared select = db.prepare("SELECT v FROM ks.t WHERE k = ?").get();

    w.cluster.partition(0);
    auto before = db.execute(insert.bind(1, "before"));
    auto given_up = db.execute(insert.bind(2, large).timeout(100ms));
    auto behind = db.execute(insert.bind(3, large).custom_payload({{"name", cql::blob(5)}}));
    auto preparing = db.prepare("SELECT k FROM ks.t");
    check_error(failure_of(std::move(given_up)), cql::errc::timeout);
    w.cluster.partition(0, false);
    before.get();
    behind.get();
    preparing.get();
    for (const int k : {2, 3}) CHECK((db.execute(select.bind(k)).get().one<std::string>() == large));
}

TEST_CASE("every server error arrives with its fields") {
    const auto version = GENERATE(protocol_version::v4, protocol_version::v5);
    world w{1};
    const cql::session db = w.connect(w.config().protocol(version));
    const auto provoke = [&](cql::errc code, const cql::server_details& details) {
        w.cluster.clear_faults();
        w.on_execute(server_says(code, details), std::nullopt);
        const cql::error failure = failure_of(db.execute(select_text, 1));
        check_error(failure, code, {details.message.c_str()});
        return *failure.server();
    };
    const auto replies = [](const cql::server_details& of) {
        return std::tuple{of.consistency, of.required, of.received};
    };
    const cql::server_details sent{.message = "the server's words",
                                   .consistency = cql::consistency::quorum,
                                   .required = 3,
                                   .alive = 1,
                                   .received = 2,
                                   .failed = 1,
                                   .failures = {{*cql::inet::parse("2001:db8::7"), 4}},
                                   .data_present = true,
                                   .write_type = "CAS",
                                   .contentions = 9,
                                   .keyspace = "ks",
                                   .name = "f",
                                   .argument_types = {"int", "text"}};
    using enum cql::errc;
    for (const cql::errc plain :
         {server_error, protocol_error, bad_credentials, server_overloaded, bootstrapping, truncate_error,
          cdc_write_failure, syntax_error, unauthorized, invalid_query, config_error}) {
        CHECK(provoke(plain, sent).message == sent.message);
    }
    CHECK(provoke(unavailable, sent).alive == 1);
    CHECK(provoke(already_exists, sent).name == "f");
    CHECK(provoke(function_failure, sent).argument_types == sent.argument_types);
    for (const cql::errc code : {read_timeout, read_failure, write_timeout, write_failure}) {
        const cql::server_details got = provoke(code, sent);
        CHECK(replies(got) == replies(sent));
        CHECK((code == read_timeout || code == read_failure ? got.data_present : got.write_type == "CAS"));
        if (code != read_failure && code != write_failure) continue;
        CHECK(got.failed == 1);
        if (version == protocol_version::v5)
            CHECK((got.failures.at(0).address == sent.failures[0].address && got.failures[0].reason == 4));
    }
    if (version == protocol_version::v5) {
        CHECK(provoke(write_timeout, sent).contentions == 9);
        CHECK(replies(provoke(cas_write_unknown, sent)) == replies(sent));
    }

    w.cluster.clear_faults();
    w.on_execute(cql::testing::reply_error{{.code = 0x7777, .message = "new"}}, std::nullopt);
    const cql::error unknown = failure_of(db.execute(select_text, 1));
    check_error(unknown, server_error);
    CHECK(unknown.server()->code == 0x7777);
}

TEST_CASE("options come from the statement, then its prepared, then the view, then the config") {
    world w{1};
    const cql::session db = w.connect(w.config().consistency(cql::consistency::one).page_size(11));
    const cql::payload tag{{"tenant", {std::byte{7}}}};
    const std::chrono::sys_seconds noon{1'700'000'000s};
    const cql::session outer =
        db.with(cql::options{}.consistency(cql::consistency::quorum).page_size(22).custom_payload(tag));
    const cql::session view =
        outer.with(cql::options{}.page_size(33).serial_consistency(cql::consistency::local_serial));
    const cql::prepared select =
        db.prepare(select_text).get().consistency(cql::consistency::all).now_in_seconds(noon);

    db.execute(select_text, 1).get();
    view.execute(select_text, 1).get();
    view.execute(select.bind(1)).get();
    view.query<std::string>(select.bind(1).consistency(cql::consistency::local_one).page_size(44))
        .collect()
        .get();

    std::string sent;
    for (const auto& request : w.take()) {
        sent += std::string{to_string(request.consistency)} + ' ' + std::to_string(request.page_size) +
                (request.custom_payload == tag ? " tag" : "") +
                (request.now_in_seconds == 1'700'000'000 ? " noon" : "") +
                (request.serial_consistency == cql::consistency::local_serial ? " local; " : "; ");
    }
    CHECK(sent == "ONE 11; QUORUM 33 tag local; ALL 33 tag noon local; LOCAL_ONE 44 tag noon local; ");

    view.execute(cql::batch{}.add(insert_text, 1, "x").timestamp(noon)).get();
    const auto batch = w.take(request_kind::batch).at(0);
    CHECK(batch.consistency == cql::consistency::quorum);
    CHECK(batch.timestamp == 1'700'000'000'000'000);
    CHECK(batch.custom_payload == tag);
}

TEST_CASE("a statement can have a retry policy and a route of its own") {
    struct counting_retry final : cql::retry_policy {
        cql::retry_decision decide(const cql::failed_attempt&, cql::policy_context&) override {
            return ++asked <= 3 ? cql::retry_decision::same_node : cql::retry_decision::fail;
        }
        int asked = 0;
    };
    world w;
    const cql::session db = w.connect(w.config().idempotent());
    const cql::session view = db.with(cql::options{}.retry(cql::make_policy<counting_retry>()));
    w.on_execute(server_says(cql::errc::server_overloaded), 6);
    CHECK(failure_of(view.execute(insert_text, 1, "x")).attempts().size() == 4);
    CHECK(failure_of(view.execute(insert_text, 1, "x")).attempts().size() == 1);
    CHECK(db.execute(insert_text, 1, "x").get().info().attempts == 2);

    const cql::metadata cluster = db.metadata();
    for (const char* const text : {"-9000000000000000000", "-1", "4000000000000000000"}) {
        const cql::token position = *cql::token::parse(cluster.partitioner(), text);
        const auto routed = cql::statement{"SELECT k FROM t"}.keyspace("ks").route_to(position);
        CHECK(db.execute(routed).get().info().coordinator == cluster.replicas("ks", position).at(0).endpoint);
    }
    for (const cql::node& member : cluster.nodes()) {
        CHECK(db.execute(cql::statement{"SELECT host_id FROM system.local"}.route_to(member))
                  .get()
                  .one<cql::uuid>() == member.host_id);
    }
    check_error(failure_of(db.execute(cql::statement{select_text, 1}.route_to(cql::node{}))),
                cql::errc::no_node_available, {"route_to"});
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
