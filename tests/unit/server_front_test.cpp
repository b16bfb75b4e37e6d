// The reference server's side of the protocol.
#include "unit/server_client.hpp"

using namespace test::frames;

TEST_CASE("an unsupported version is refused in the words that make a client step down", "[server]") {
    const bool as_older_servers = GENERATE(false, true);
    world w{{.nodes = {{.max_protocol = protocol_version::v4, .refuses_in_own_version = as_older_servers}}}};
    const int version = GENERATE(2, 5, 0x42);
    const message refusal = client{w, static_cast<protocol_version>(version)}.ask(opcode::options);
    CHECK(refusal.header.version == (version == 5 && !as_older_servers ? 0x85 : 0x84));
    CHECK(refusal.header.stream == (as_older_servers ? 0 : 1));
    CHECK(refusal.code() == errc::protocol_error);
    CHECK(refusal.details().message == "Invalid or unsupported protocol version (" + std::to_string(version) +
                                           "); supported versions are (3/v3, 4/v4)");
}

TEST_CASE("a bad message fails alone, and lost framing closes only its connection", "[server]") {
    world w;
    const protocol_version version = each_version();
    client bad{w, version};
    client good{w, version};
    good.set_up();
    CHECK(bad.query(select_all).code() == errc::protocol_error);
    bad.start();
    CHECK(bad.offer(compression::none).code() == errc::protocol_error);
    CHECK(bad.ask(opcode{0x7F}).code() == errc::protocol_error);
    CHECK(bad.ask(opcode::query, [](byte_buffer& out) { out.write(std::int32_t{99}); }).code() ==
          errc::protocol_error);
    CHECK(bad.query("SELECT \xFF").code() == errc::protocol_error);
    CHECK(bad.query(std::string((16 << 20) + 1, ' ')).code() == errc::invalid_query);
    CHECK(bad.query(select_all).row_count() == 0);

    bad.write(blob(32, std::byte{0xFF}));
    CHECK(bad.take().code() == errc::protocol_error);
    CHECK(bad.closed);
    CHECK(good.query(select_all).row_count() == 0);
}

TEST_CASE("a statement is prepared on one node, until that restarts", "[server]") {
    world w{{.nodes = std::vector<testing::node_options>(2)}};
    const protocol_version version = each_version();
    client first{w, version};
    first.set_up();
    const statement_ids ids = first.prepare(select_all);
    CHECK(detail::load_big_endian<std::uint64_t>(ids.id.data()) ==
          0xb9623a6c99961d7b);  // The MD5 of the text.
    CHECK(first.execute(ids).row_count() == 0);

    client second{w, version, 1};
    second.start();
    CHECK(second.execute(ids).code() == errc::unprepared);

    w.nodes.call([](server::cluster& nodes) {
        nodes.stop(0);
        nodes.start(0);
    });
    client again{w, version};
    again.start();
    CHECK(first.closed);
    CHECK(again.execute(ids).code() == errc::unprepared);
}

TEST_CASE("a client with stale result metadata is sent the new", "[server]") {
    world w;
    client c{w, protocol_version::v5};
    c.set_up();
    const statement_ids before = c.prepare(select_all);
    CHECK(c.execute(before).metadata_flags() == protocol::metadata_flag::no_metadata);
    c.query("ALTER TABLE ks.t ADD w int");
    CHECK(c.execute(before).code() == errc::unprepared);

    const statement_ids after = c.prepare(select_all);
    const message rows = c.execute(before);
    byte_reader in = rows.result(protocol::result_kind::rows);
    CHECK(in.read<std::uint32_t>() ==
          (protocol::metadata_flag::metadata_changed | protocol::metadata_flag::global_table));
    CHECK(in.read<std::int32_t>() == 3);
    CHECK(detail::to_blob(in.read_short_bytes()) == after.metadata_id);
}

TEST_CASE("values may come by name, and the keyspace by USE", "[server]") {
    world w;
    client c{w, protocol_version::v4};
    c.set_up();
    CHECK(c.query("SELECT * FROM t").code() == errc::invalid_query);
    c.query("USE ks");
    const message written = c.ask(opcode::query, [](byte_buffer& out) {
        out.write_long_string("INSERT INTO t (k, v) VALUES (:key, :text)");
        out.write(static_cast<std::uint16_t>(consistency::one));
        out.write(
            static_cast<std::uint8_t>(protocol::query_flag::values | protocol::query_flag::named_values));
        out.write(std::uint16_t{2});
        out.write_string("text");
        out.write_long_string("seven");
        out.write_string("key");
        out.write_cell(server::encode_integer(7));
    });
    CHECK(written.header.opcode == opcode::result);
    CHECK(c.query("SELECT v FROM t WHERE k = 7").row_count() == 1);
}

TEST_CASE("events reach the clients that registered", "[server]") {
    world w;
    const protocol_version version = each_version();
    client watcher{w, version};
    client other{w, version};
    watcher.start();
    watcher.ask(opcode::register_events, protocol::write_register);
    other.set_up();
    w.nodes.call([](server::cluster& nodes) { nodes.stop(nodes.join({})); });
    w.settle();

    std::vector<std::string> events;
    for (const message& event : watcher.inbox) {
        CHECK(event.header.stream == protocol::event_stream);
        byte_reader in{event.body};
        const bool is_schema = in.read_string() == "SCHEMA_CHANGE";
        const std::string change{in.read_string()};
        events.push_back(change + " " +
                         (is_schema ? std::string{in.read_string()} : to_string(protocol::read_address(in))));
    }
    CHECK(events == std::vector<std::string>{"CREATED KEYSPACE", "CREATED TABLE", "NEW_NODE 127.0.0.2",
                                             "UP 127.0.0.2", "DOWN 127.0.0.2"});
    CHECK(other.inbox.empty());
}

TEST_CASE("a traced request leaves a session and events", "[server]") {
    world w;
    client c{w, each_version()};
    c.set_up();
    c.send_query(insert, {}, protocol::frame_flag::tracing);
    const message traced = c.take();
    REQUIRE(traced.header.flags == protocol::frame_flag::tracing);
    byte_reader in{traced.body};
    const std::string where = " WHERE session_id = " + to_string(protocol::read_uuid(in));
    CHECK(c.query("SELECT * FROM system_traces.sessions" + where).row_count() == 1);
    CHECK(c.query("SELECT * FROM system_traces.events" + where).row_count() == 4);
}

TEST_CASE("canned answers ignore values and the page size", "[server]") {
    world w{{}, {.canned = true}};
    client c{w, each_version()};
    c.start();
    const statement_ids scan = c.prepare("SELECT id, name FROM bench.wide WHERE p = ?");
    CHECK(c.execute(scan, {.skip_metadata = true, .page_size = 10}).row_count() == 5000);
    CHECK(c.execute(scan, {}).metadata_flags() == protocol::metadata_flag::global_table);
    CHECK(c.execute(c.prepare("SELECT k, v FROM bench.kv WHERE k = ?")).row_count() == 1);
    const message written = c.execute(c.prepare("INSERT INTO bench.kv (k, v) VALUES (?, ?)"));
    CHECK(written.result(protocol::result_kind::none).remaining() == 0);
}

TEST_CASE("a table that a client fills is canned too", "[server]") {
    world w{{}, {.canned = true}};
    client c{w, each_version()};
    c.start();
    c.query("CREATE TABLE bench.own (k text, c int, PRIMARY KEY (k, c))");
    c.query(
        "BEGIN BATCH INSERT INTO bench.own (k, c) VALUES ('a', 1) INSERT INTO bench.own (k, c) VALUES ('a', "
        "2) APPLY BATCH");
    c.execute(c.prepare("INSERT INTO bench.own (k, c) VALUES ('a', 3)"));
    CHECK(c.execute(c.prepare("SELECT c FROM bench.own WHERE k = ?")).row_count() == 2);
}

TEST_CASE("compression is used where the version and the node allow it", "[server]") {
    world w{{.nodes = {{}, {.offers_compression = false}}}};
    const protocol_version version = each_version();
    const compression method = GENERATE(compression::lz4, compression::snappy);
    CHECK(client{w, version, 1}.offer(method).code() == errc::protocol_error);
    client c{w, version};
    if (method == compression::snappy && version == protocol_version::v5) {
        CHECK(c.offer(method).code() == errc::protocol_error);
        return;
    }
    client{w, version}.set_up();
    c.start(method);
    const std::string text(200'000, 'a');
    c.query("INSERT INTO ks.t (k, v) VALUES (1, '" + text + "')");
    const message rows = c.query(select_all);
    CHECK(detail::as_text(rows.body).ends_with(text));
    CHECK(c.bytes_read < text.size() / 10);
}

TEST_CASE("a BATCH is applied whole, or names the statement that it lacks", "[server]") {
    world w;
    client c{w, protocol_version::v4};
    c.set_up();
    const blob known = c.prepare(insert).id;
    const auto batch = [&](const blob& id, std::string_view text) {
        return c.ask(opcode::batch, [&](byte_buffer& out) {
            out.write(std::uint8_t{0});   // Logged,
            out.write(std::uint16_t{2});  // with a prepared statement and a text, and no values.
            out.write(std::uint8_t{1});
            out.write_short_bytes(id);
            out.append(blob(3));
            out.write_long_string(text);
            out.write(std::uint16_t{0});
            out.write(static_cast<std::uint16_t>(consistency::one));
            out.write(std::uint8_t{0});
        });
    };
    const std::string update = "UPDATE ks.t SET v = 'a' WHERE k = 2";
    const message unprepared = batch(server::encode_text("unknown"), update);
    CHECK(unprepared.code() == errc::unprepared);
    CHECK(detail::as_text(unprepared.body).ends_with("unknown"));
    CHECK(batch(known, select_all).code() == errc::invalid_query);
    CHECK(batch(known, "DELETE FROM ks.t WHERE k = null").code() == errc::invalid_query);
    CHECK(c.query(select_all).row_count() == 0);
    batch(known, update);
    CHECK(c.query(select_all).row_count() == 2);
}

TEST_CASE("a cluster on sockets holds its port until it is destroyed", "[server]") {
    std::optional<testing::cluster> cluster{std::in_place, 2U};
    const std::uint16_t port = cluster->endpoint(0).port;
    CHECK(cluster->connection_string() == "cql://127.0.0.1:" + std::to_string(port));
    CHECK(cluster->endpoint(cluster->join()) == endpoint{inet::parse("127.0.0.3").value(), port});
    CHECK(cluster->size() == 3);
    cluster->stop(0);
    cluster->start(0);
    CHECK_THROWS_WITH(cluster->stop(3), contains("there is no node 3"));
    CHECK_THROWS_WITH(cluster->advance(1s), contains("simulation_seed"));
    CHECK_THROWS_AS(testing::cluster{{.port = port}}, std::system_error);

    cluster.reset();
    CHECK(testing::cluster{{.port = port}}.endpoint(0).port == port);
}
