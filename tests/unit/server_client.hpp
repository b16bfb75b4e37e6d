#pragma once

#include <deque>
#include <string>

#include <cql/testing.hpp>

#include "io/sim/simulator.hpp"
#include "protocol/compression.hpp"
#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "protocol/notation.hpp"
#include "protocol/requests.hpp"
#include "protocol/server_error.hpp"
#include "support/catch.hpp"
#include "testing/hosted_cluster.hpp"

/// The reference server as a client sees it, frame by frame, in virtual time.
namespace test::frames {

using namespace cql;
using namespace std::chrono_literals;
using detail::byte_buffer;
using detail::byte_reader;
using protocol::opcode;
using testing::request_kind;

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
    void release_held() {
        nodes.call([](server::cluster& cluster) { cluster.release_held(); });
        settle();
    }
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
            home.nodes.call([&](server::cluster& nodes) { return nodes.endpoint(node); }), 0, *this);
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

    message offer(compression method) {
        protocol::string_map options{{"CQL_VERSION", "3.0.0"}};
        if (method != compression::none) options.emplace("COMPRESSION", protocol::compression_name(method));
        reader_.set_compression(method);
        return ask(opcode::startup, [&](byte_buffer& out) { protocol::write_string_map(out, options); });
    }
    void start(compression method = compression::none) {
        REQUIRE(offer(method).header.opcode == opcode::ready);
        writer_.set_compression(method);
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
            protocol::write_execute(
                out, version_, ids.id,
                version_ >= protocol_version::v5 ? std::optional<bytes_view>{ids.metadata_id} : std::nullopt,
                parameters);
        });
    }
    /// Starts, and creates `ks.t`.
    void set_up() {
        start();
        query("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}");
        query("CREATE TABLE ks.t (k int PRIMARY KEY, v text)");
    }

    [[nodiscard]] std::size_t backlog() const { return stream_->backlog(); }

    std::deque<message> inbox;
    std::size_t bytes_read = 0;
    bool closed = false;

private:
    std::span<std::byte> read_space() override { return reader_.space(); }
    void on_read(std::size_t size) override {
        bytes_read += size;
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

inline protocol_version each_version() {
    return GENERATE(protocol_version::v3, protocol_version::v4, protocol_version::v5);
}

inline const std::string insert = "INSERT INTO ks.t (k) VALUES (1)";
inline const std::string select_all = "SELECT * FROM ks.t";

}  // namespace test::frames
