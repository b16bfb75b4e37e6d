// The reference server's faults, and its log of requests.
#include "unit/server_client.hpp"

using namespace test::frames;

TEST_CASE("faults hit what they match, as often as they say", "[server]") {
    world w;
    const protocol_version version = each_version();
    client c{w, version};
    client witness{w, version};
    c.set_up();
    witness.start();
    const testing::fault_match once{.kind = request_kind::query, .text_contains = "INSERT", .times = 1};
    const auto applied = [&] { return witness.query(select_all).row_count() == 1; };

    SECTION("an error, with its fields") {
        w.add_fault({{.node = 1}, testing::close_connection{}});
        w.add_fault({once, testing::reply_error{{.code = 0x1500,
                                                 .consistency = consistency::all,
                                                 .required = 3,
                                                 .received = 2,
                                                 .failures = {{.reason = 4}},
                                                 .write_type = "SIMPLE"}}});
        CHECK_FALSE(applied());
        const server_details got = c.query(insert).details();
        const bool as_timeout = version == protocol_version::v3;
        CHECK(std::tuple{got.code, got.required, got.received, got.failed} ==
              std::tuple{as_timeout ? 0x1100 : 0x1500, 3, 2, as_timeout ? 0 : 1});
        CHECK(got.write_type == "SIMPLE");
        CHECK_FALSE(applied());
        c.query(insert);
        CHECK(applied());
    }
    SECTION("an answer that is held") {
        w.add_fault({once, testing::hold{}});
        c.send_query(insert);
        const protocol::stream_id overtaker = c.query(select_all).header.stream;
        CHECK(applied());
        CHECK(c.inbox.empty());
        w.release_held();
        CHECK(c.take().header.stream == overtaker - 1);
    }
    SECTION("an answer that is late, or never comes") {
        const bool is_lost = GENERATE(false, true);
        w.add_fault({once, is_lost ? testing::fault_action{testing::drop_reply{}} : testing::delay{1min}});
        c.send_query(insert);
        CHECK(applied());
        CHECK(c.inbox.empty());
        w.simulator.advance(1min);
        CHECK(c.inbox.empty() == is_lost);
    }
    SECTION("a connection that goes silent") {
        w.add_fault({once, testing::go_silent{}});
        c.send_query(insert);
        c.send_query(select_all);
        CHECK_FALSE(applied());
        CHECK(c.inbox.empty());
        CHECK_FALSE(c.closed);
    }
    SECTION("a connection that is not read") {
        w.add_fault({once, testing::stop_reading{}});
        c.send_query(insert);
        c.send_query(select_all + std::string(std::size_t{1} << 20, ' '));
        CHECK_FALSE(applied());
        CHECK(c.backlog() > 0);
        w.release_held();
        CHECK(applied());
        CHECK(c.inbox.size() == 2);
    }
    SECTION("rows of the test's own") {
        w.add_fault({once, testing::reply_rows{{{"k", "t", "c", type_id::blob}}, {{std::nullopt}}, blob(2)}});
        const message rows = c.query(insert);
        CHECK(rows.metadata_flags() ==
              (protocol::metadata_flag::global_table | protocol::metadata_flag::more_pages));
        CHECK(detail::as_text(rows.body).ends_with(std::string_view{"\0\0\0\1\xFF\xFF\xFF\xFF", 8}));
        CHECK_FALSE(applied());
    }
    SECTION("warnings and a payload") {
        const testing::decorate_reply extras{{"careful"}, {{"key", blob(1)}}};
        w.add_fault({once, extras});
        const message decorated = c.query(insert);
        CHECK(applied());
        REQUIRE((decorated.header.flags == 0) == (version == protocol_version::v3));
        if (byte_reader in{decorated.body}; decorated.header.flags != 0) {
            CHECK(protocol::read_string_list(in) == extras.warnings);
            CHECK(protocol::read_bytes_map(in) == extras.custom_payload);
        }
    }
    SECTION("a connection that closes") {
        const bool apply = GENERATE(false, true);
        w.add_fault({once, testing::close_connection{apply}});
        c.send_query(insert);
        CHECK(c.closed);
        CHECK(c.inbox.empty());
        CHECK(applied() == apply);
    }
    SECTION("a raw answer") {
        w.add_fault({once, testing::reply_raw{0x33, blob(3)}});
        const message raw = c.query(insert);
        CHECK(raw.header.opcode == opcode{0x33});
        CHECK(raw.body == blob(3));
    }
}

TEST_CASE("raw bytes go out as they are", "[server]") {
    world w;
    client c{w, protocol_version::v4};
    w.add_fault({{}, testing::send_bytes{server::encode_text({"\x84\0\0\x63\2\0\0\0\0", 9})}});
    CHECK(c.ask(opcode::options).header.stream == 0x63);
    CHECK(c.inbox.empty());
}

TEST_CASE("the log has each request as it was decoded", "[server]") {
    world w;
    client c{w, protocol_version::v4};
    c.set_up();
    w.nodes.call([](server::cluster& nodes) { nodes.monitor().record(true); });
    c.execute(c.prepare(insert), {.consistency = consistency::local_one, .timestamp = 99});
    const auto take = [&] {
        return w.nodes.call([](server::cluster& nodes) { return nodes.monitor().take_requests(); });
    };
    const auto log = take();
    REQUIRE(log.size() == 2);
    CHECK(log[0].kind == request_kind::prepare);
    CHECK(log[1].kind == request_kind::execute);
    CHECK(log[1].text == insert);
    CHECK(log[1].consistency == consistency::local_one);
    CHECK(log[1].timestamp == 99);
    CHECK(log[1].version == protocol_version::v4);
    CHECK(log[1].at > log[0].at);
    CHECK(take().empty());
}

TEST_CASE("a fault can let requests pass first, and pick a page", "[server]") {
    world w;
    client c{w, each_version()};
    c.set_up();
    w.add_fault({{.text_contains = "INSERT", .times = 1, .skip = 1}, testing::reply_error{{.code = 0x1001}}});
    std::vector<bool> refused;
    for (const std::string key : {"1", "2", "3"}) {
        refused.push_back(c.query("INSERT INTO ks.t (k) VALUES (" + key + ")").header.opcode ==
                          opcode::error);
    }
    CHECK(refused == std::vector{false, true, false});

    const std::size_t emptied = GENERATE(1U, 2U);
    w.add_fault({{.page = emptied}, testing::empty_page{}});
    std::vector<std::int32_t> sizes;
    blob state;
    do {
        c.send_query(select_all, {.skip_metadata = true, .page_size = 1, .paging_state = state});
        const message page = c.take();
        byte_reader in = page.result(protocol::result_kind::rows);
        in.take(8);
        const bool has_more = page.metadata_flags() & protocol::metadata_flag::more_pages;
        state = has_more ? detail::to_blob(in.read_cell().bytes()) : blob{};
        sizes.push_back(in.read<std::int32_t>());
    } while (!state.empty());
    CHECK(sizes == (emptied == 1 ? std::vector{0, 1, 1, 0} : std::vector{1, 0, 1, 0}));
}

TEST_CASE("a corrupt reply differs in one bit", "[server]") {
    world w;
    client c{w, protocol_version::v4};
    c.set_up();
    blob expected = c.query(select_all).body;
    expected.at(3) ^= std::byte{1};
    w.add_fault({{.times = 1}, testing::corrupt_reply{protocol::frame_header_size + 3}});
    CHECK(c.query(select_all).body == expected);
    CHECK(c.query(select_all).body != expected);
}
