// The reference server's protocol front. The first byte of the input picks a handshake, or none. The rest is
// frames without their version and with short lengths, which are then framed properly; or else raw bytes.
#include <algorithm>

#include "fuzz.hpp"
#include "io/sim/simulator.hpp"
#include "protocol/compression.hpp"
#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "protocol/notation.hpp"
#include "server/front/connection.hpp"
#include "server/system/system_keyspaces.hpp"

namespace {

using namespace cql;
using detail::byte_buffer;
using protocol::opcode;

/// The server's end of a socket, which is fed and read directly.
class direct_stream final : public io::stream {
public:
    direct_stream(io::stream_listener*& listener, blob& written) : listener_{listener}, written_{written} {}

    void write(bytes_view bytes) override { written_.insert(written_.end(), bytes.begin(), bytes.end()); }
    [[nodiscard]] std::size_t backlog() const noexcept override { return 0; }
    void start(io::stream_listener& listener) override { listener_ = &listener; }
    void pause_reading() noexcept override { fuzz::require(false); }
    void resume_reading() override { fuzz::require(false); }

private:
    io::stream_listener*& listener_;
    blob& written_;
};

/// Making the system tables takes far longer than a request, so there is one node for all inputs.
struct lone_node {
    lone_node() {
        shared.db.members.join(
            {.node = {.datacenter = "dc1"}, .tokens = {token::parse(partitioner::murmur3, "0").value()}});
        server::create_system_keyspaces(shared.db);
        shared.announce = [this](const schema_change&) { coordinator.statements().evict_stale(); };
    }
    lone_node(const lone_node&) = delete;
    lone_node& operator=(const lone_node&) = delete;
    ~lone_node() {
        loop->post([stopping = loop] { stopping->stop(); });
    }

    void reset() {
        coordinator.statements().clear();
        shared.monitor = {};
        std::erase_if(shared.db.keyspaces,
                      [](const auto& entry) { return !entry.first.starts_with("system"); });
        for (const auto& [name, each] : shared.db.keyspace_named("system_traces").tables)
            each->data().clear();
    }

    io::simulator simulator{1};
    detail::ref<io::reactor> loop = simulator.start_loop(detail::logger{});
    server::shared_state shared{.loop = *loop, .db = {{.name = "fuzz"}, 1}};
    server::coordinator coordinator{shared, 0};
    testing::node_options options{.max_protocol = protocol_version::v5};
};

class client {
public:
    client(lone_node& node, std::uint8_t version) : version_{version} {
        server_.emplace(node.shared, node.coordinator, node.options, 1,
                        std::make_unique<direct_stream>(listener_, answers_), [this] { server_.reset(); });
    }

    void send_raw(bytes_view bytes) {
        while (server_ && !bytes.empty()) {
            const std::span<std::byte> space = listener_->read_space();
            const std::size_t size = std::min(space.size(), bytes.size());
            std::ranges::copy(bytes.first(size), space.begin());
            bytes = bytes.subspan(size);
            listener_->on_read(size);
        }
    }

    /// A whole frame gets one answer, on its stream, that is not the server's own failure.
    void ask(opcode code, std::uint8_t flags, bytes_view body) {
        writer_.add({version_, flags, 7, code}, [&](byte_buffer& out) { out.append(body); });
        send_raw(writer_.finish());
        writer_.clear();
        std::optional<protocol::frame> answer;
        for (bytes_view rest = answers_; !rest.empty(); answer = reader_.next()) {
            fuzz::require(!answer);
            const std::span<std::byte> space = reader_.space();
            const std::size_t size = std::min(space.size(), rest.size());
            std::ranges::copy(rest.first(size), space.begin());
            reader_.commit(size);
            rest = rest.subspan(size);
        }
        answers_.clear();
        fuzz::require(server_ && answer && answer->header.stream == 7);
        fuzz::require(answer->header.opcode != opcode::error ||
                      detail::byte_reader{answer->body}.read<std::int32_t>() != 0);
        fuzz::require(!reader_.next());
    }

    void start(compression method) {
        protocol::string_map options{{"CQL_VERSION", "3.0.0"}};
        if (method != compression::none) options.emplace("COMPRESSION", protocol::compression_name(method));
        byte_buffer body;
        protocol::write_string_map(body, options);
        reader_.set_compression(method);
        ask(opcode::startup, 0, body.view());
        writer_.set_compression(method);
        if (protocol_version{version_} < protocol_version::v5) return;
        reader_.start_segments();
        writer_.start_segments();
    }

private:
    std::uint8_t version_;
    io::stream_listener* listener_ = nullptr;
    blob answers_;
    protocol::frame_reader reader_;
    protocol::frame_writer writer_;
    std::optional<server::connection> server_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    constexpr std::size_t short_header = 3;
    static lone_node node;
    if (size == 0) return 0;
    node.reset();
    const int choice = data[0];
    const auto version = static_cast<std::uint8_t>(3 + choice % 3);
    const auto method = static_cast<compression>(choice / 3 % 3 % (version == 5 ? 2 : 3));
    const int manner = choice / 9 % 3;  // Frames, raw bytes, or raw bytes without a handshake.

    client talker{node, version};
    detail::byte_reader in{std::as_bytes(std::span{data, size}).subspan(1)};
    if (manner < 2) talker.start(method);
    if (manner > 0) talker.send_raw(in.take(in.remaining()));
    while (in.remaining() >= short_header) {
        const opcode code{in.read<std::uint8_t>()};
        const auto flags =
            static_cast<std::uint8_t>(in.read<std::uint8_t>() & ~protocol::frame_flag::compressed);
        const std::size_t length = in.read<std::uint8_t>();
        talker.ask(code, flags, in.take(std::min(length, in.remaining())));
    }
    return 0;
}
