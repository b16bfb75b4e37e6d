// The reference server as a client sees it, frame by frame, in virtual time.
#include <deque>
#include <string>

#include <cql/testing.hpp>

#include "io/sim/simulator.hpp"
#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "protocol/notation.hpp"
#include "protocol/requests.hpp"
#include "protocol/server_error.hpp"
#include "support/catch.hpp"
#include "testing/hosted_cluster.hpp"

using namespace cql;
using namespace std::chrono_literals;
using detail::byte_buffer;
using detail::byte_reader;
using protocol::opcode;
using testing::request_kind;

namespace {

void write_startup(detail::byte_buffer& out) { protocol::write_startup(out, compression::none); }

struct message {
    protocol::frame_header header;
    blob body;

    [[nodiscard]] server_details details() const {
        REQUIRE(header.opcode == opcode::error);
        byte_reader in{body};
        return protocol::read_server_error(in, header.version == 0x85);
    }
    [[nodiscard]] std::error_code code() const { return error{details()}.code(); }

    /// The body of a RESULT of the given kind.
    [[nodiscard]] byte_reader result(protocol::result_kind kind) const {
        if (header.opcode == opcode::error) FAIL(details().message);
        byte_reader in{body};
        REQUIRE(in.read<std::int32_t>() == static_cast<std::int32_t>(kind));
        return in;
    }
    [[nodiscard]] std::uint32_t metadata_flags() const {
        return result(protocol::result_kind::rows).read<std::uint32_t>();
    }
    /// Of rows without metadata or a paging state.
    [[nodiscard]] std::int32_t row_count() const {
        byte_reader in = result(protocol::result_kind::rows);
        in.take(8);
        return in.read<std::int32_t>();
    }
};

struct statement_ids {
    blob id;
    blob metadata_id;
};

/// A cluster, and a loop for its clients.
struct world {
    explicit world(const testing::cluster_options& options = {}, server::benchmark_options benchmark = {})
        : nodes{simulator, options, benchmark} {}
    world(const world&) = delete;
    world& operator=(const world&) = delete;
    ~world() {
        loop->post([stopping = loop] { stopping->stop(); });
    }

    void settle() { simulator.advance(1s); }
    void add_fault(const testing::fault& rule) {
        nodes.call([&](server::cluster& cluster) { cluster.monitor().add_fault(rule); });
    }

    io::simulator simulator{3};
    testing::hosted_cluster nodes;
    detail::ref<io::reactor> loop = simulator.start_loop(detail::logger{});
};

class client final : io::stream_listener {
public:
    client(world& home, protocol_version version, std::size_t node = 0) : world_{home}, version_{version} {
        stream_ = home.loop->connect(
            home.nodes.call([&](server::cluster& nodes) { return nodes.endpoint(node); }), *this);
        home.settle();
    }

    void write(bytes_view bytes) {
        stream_->write(bytes);
        world_.settle();
    }
    /// Each request has the next stream id, from 1.
    void send(opcode code, const std::function<void(byte_buffer&)>& body, std::uint8_t flags = 0) {
        writer_.add({static_cast<std::uint8_t>(version_), flags, ++last_stream_, code}, body);
        write(writer_.finish());
        writer_.clear();
    }
    message take() {
        REQUIRE_FALSE(inbox.empty());
        message first = std::move(inbox.front());
        inbox.pop_front();
        return first;
    }
    message ask(opcode code, const std::function<void(byte_buffer&)>& body = [](byte_buffer&) {}) {
        send(code, body);
        return take();
    }

    void start() {
        REQUIRE(ask(opcode::startup, write_startup).header.opcode == opcode::ready);
        if (version_ < protocol_version::v5) return;
        reader_.start_segments();
        writer_.start_segments();
    }
    void send_query(std::string_view text, const protocol::query_parameters& parameters = {},
                    std::uint8_t flags = 0) {
        send(
            opcode::query, [&](byte_buffer& out) { protocol::write_query(out, version_, text, parameters); },
            flags);
    }
    message query(std::string_view text) {
        send_query(text, {.skip_metadata = true});
        return take();
    }
    statement_ids prepare(std::string_view text) {
        const message answer =
            ask(opcode::prepare, [&](byte_buffer& out) { protocol::write_prepare(out, version_, text, {}); });
        byte_reader in = answer.result(protocol::result_kind::prepared);
        statement_ids ids{detail::to_blob(in.read_short_bytes())};
        if (version_ >= protocol_version::v5) ids.metadata_id = detail::to_blob(in.read_short_bytes());
        return ids;
    }
    message execute(const statement_ids& ids,
                    const protocol::query_parameters& parameters = {.skip_metadata = true}) {
        return ask(opcode::execute, [&](byte_buffer& out) {
            protocol::write_execute(out, version_, ids.id, ids.metadata_id, parameters);
        });
    }
    /// Starts, and creates `ks.t`.
    void set_up() {
        start();
        query("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}");
        query("CREATE TABLE ks.t (k int PRIMARY KEY, v text)");
    }

    std::deque<message> inbox;
    bool closed = false;

private:
    std::span<std::byte> read_space() override { return reader_.space(); }
    void on_read(std::size_t size) override {
        reader_.commit(size);
        while (const auto next = reader_.next()) inbox.push_back({next->header, detail::to_blob(next->body)});
    }
    void on_closed(std::error_code /*cause*/) override { closed = true; }

    world& world_;
    protocol_version version_;
    protocol::frame_reader reader_;
    protocol::frame_writer writer_;
    protocol::stream_id last_stream_ = 0;
    std::unique_ptr<io::stream> stream_;
};

protocol_version each_version() {
    return GENERATE(protocol_version::v3, protocol_version::v4, protocol_version::v5);
}

const std::string insert = "INSERT INTO ks.t (k) VALUES (1)";
const std::string select_all = "SELECT * FROM ks.t";

}  // namespace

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
    CHECK(bad.ask(opcode::startup, write_startup).code() == errc::protocol_error);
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
        w.nodes.call([](server::cluster& nodes) { nodes.release_held(); });
        w.settle();
        CHECK(c.take().header.stream == overtaker - 1);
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
