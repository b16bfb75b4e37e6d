#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <cql/authentication.hpp>

#include "connection/dialer.hpp"
#include "connection/extension_warnings.hpp"
#include "connection/node_record.hpp"
#include "connection/stream_table.hpp"
#include "io/reactor.hpp"
#include "protocol/answers.hpp"
#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "protocol/large_frame.hpp"

namespace cql::detail {

struct connection_settings {
    protocol_version version = protocol_version::v5;  ///< The first to try.
    bool version_fixed = false;                       ///< Whether it is also the last.
    std::optional<std::string> cluster_name;          ///< A node of any other cluster is rejected.
    cql::compression compression = cql::compression::none;
    std::string keyspace;
    io::duration connect_timeout{};  ///< For the whole handshake, and for the answer to a heartbeat.
    io::duration heartbeat_interval{};
    std::size_t max_in_flight = 0;
    std::size_t per_node = 1;
    std::size_t loop = 0;  ///< Which of the session's loops it is for.
    std::size_t loops = 1;
    std::shared_ptr<const tls_settings> tls;
    std::shared_ptr<const authenticator_factory> login;
    std::shared_ptr<extension_warnings> warnings = std::make_shared<extension_warnings>();
};

/// Whether a node that could not be connected to was there, and the settings are at fault.
[[nodiscard]] inline bool is_refusal(const error& failure) noexcept {
    const std::error_code code = failure.code();
    return code == errc::unsupported_protocol || code == errc::bad_credentials || code == errc::tls_failed;
}

/// The error of a request that was sent and then timed out.
[[nodiscard]] error no_answer_within(io::duration limit);

class connection;
class login;

/// Hears about a connection until it is closed or retired. It may drop the connection in any of these.
class connection_owner {
public:
    virtual void on_ready(connection& source) = 0;
    /// Called before the requests in flight hear of it.
    virtual void on_closed(connection& source, const error& cause) = 0;
    /// It takes no more requests, and will close once those in flight have ended.
    virtual void on_worn_out(connection& source) = 0;
    /// It may be about to have room again.
    virtual void on_progress() {}
    virtual void on_event(const protocol::pushed_event&) {}

protected:
    ~connection_owner() = default;
};

/// One connection to one node, carrying many requests at once. It belongs to one loop.
class connection final : public ref_counted, private io::stream_listener, private task {
public:
    using answer_handler = std::function<void(protocol::answer)>;

    /// Starts to connect. The owner must call `close` or hear `on_closed` before the last reference goes.
    connection(io::reactor& loop, destination target, connection_settings settings, connection_owner& owner,
               ref<node_record> record = make_ref<node_record>(uuid{}));

    [[nodiscard]] io::reactor& loop() const noexcept { return loop_; }
    [[nodiscard]] const endpoint& peer() const noexcept { return target().address; }
    [[nodiscard]] const destination& target() const noexcept { return line_.target(); }
    [[nodiscard]] node_record& record() const noexcept { return *record_; }
    [[nodiscard]] protocol_version version() const noexcept { return settings_.version; }
    [[nodiscard]] const protocol::extensions& extensions() const noexcept { return extensions_; }
    [[nodiscard]] bool has_metadata_ids() const noexcept {
        return version() >= protocol_version::v5 || extensions_.metadata_ids;
    }
    [[nodiscard]] std::size_t in_flight() const noexcept { return streams_.taken(); }
    [[nodiscard]] bool is_ready() const noexcept { return state_ == state::ready; }
    [[nodiscard]] bool is_closed() const noexcept { return state_ == state::closed; }
    /// Only until `close`, so that the owner can ask in `on_closed`.
    [[nodiscard]] bool was_ready() const noexcept { return counted_; }
    [[nodiscard]] bool has_room() const noexcept {
        return is_ready() && !congested_ && in_flight() < settings_.max_in_flight;
    }

    /// Sends a request at the end of the turn. `receiver` gets exactly one answer, later, unless it abandons
    /// the returned stream. There must be room.
    protocol::stream_id send(exchange& receiver, protocol::opcode kind, std::uint8_t flags,
                             std::invocable<byte_buffer&> auto&& write_body) {
        const protocol::stream_id id = streams_.take(receiver, kind);
        writer_.add({std::to_underlying(version()), flags, id, kind}, write_body);
        if (!flush_due_ || writer_.size() >= flush_size) arrange_flush();
        return id;
    }

    /// Whether a request with so many bytes of values is one for `send_large`.
    [[nodiscard]] bool is_large(std::size_t values) const noexcept {
        return values >= protocol::large_frame::smallest_values && !writer_.compresses_frames();
    }
    /// Like `send`, for a body that is `around` with `values` put in at `gap`. Those are not copied.
    protocol::stream_id send_large(exchange& receiver, protocol::opcode kind, std::uint8_t flags,
                                   bytes_view around, std::size_t gap, const shared_bytes& values);
    /// Gives up on an answer. The id stays taken until it comes, so that it reaches no other request.
    void abandon(protocol::stream_id id);

    /// For the driver's own requests, which need no room: `done` gets the answer or an error, later.
    void call(protocol::opcode kind, bytes_view body, io::duration timeout, answer_handler done);

    /// Asks for a sign of life now, and closes if none comes.
    void probe();
    /// Takes no more requests, leaves its owner, and closes once those in flight have ended.
    void retire();
    /// Fails the requests in flight with `cause`. The owner is not told.
    void close(const error& cause);

private:
    friend class handshake;
    friend class login;
    enum class state : std::uint8_t { opening, ready, retired, closed };

    /// Past this, collecting more for one write only costs memory.
    static constexpr std::size_t flush_size = std::size_t{128} << 10;

    void dial();
    void become_ready();
    /// Closes, and tells the owner.
    void fail(const error& cause);
    void wear_out();

    void on_connected() override;
    std::span<std::byte> read_space() override { return reader_.space(); }
    void on_read(std::size_t size) override;
    void on_drained() override;
    void on_closed(std::error_code cause) override;
    void on_failed(const error& cause) override;

    void receive(const protocol::frame& incoming);
    void receive_unsolicited(const protocol::frame& incoming);
    void arrange_flush();
    void run() noexcept override;
    void flush();
    void write_large();
    [[nodiscard]] std::size_t unsent() noexcept;
    void on_timer();
    [[nodiscard]] io::instant next_probe() const noexcept;
    void check_orphans();

    io::reactor& loop_;
    connection_owner* owner_;
    ref<node_record> record_;
    stream_table streams_;
    protocol::frame_reader reader_;
    protocol::frame_writer writer_;
    /// On its way out. Other frames wait in `writer_` meanwhile.
    std::unique_ptr<protocol::large_frame> large_;
    ref<connection> flush_due_;  ///< Itself, while it waits for the end of the turn.
    state state_ = state::opening;
    compression compression_ = compression::none;
    bool connected_ = false;
    bool congested_ = false;
    bool probing_ = false;
    bool counted_ = false;  ///< In the connections of `record_`.
    protocol::extensions extensions_;
    std::optional<io::instant> first_unanswered_write_;  ///< Since the last read.
    connection_settings settings_;
    dialer line_;
    std::shared_ptr<login> login_;  ///< While it logs in.
    io::instant last_read_;
    io::timer timer_{[this] { on_timer(); }};  ///< Ends a slow handshake, and then paces heartbeats.
    io::timer orphan_timer_{[this] { check_orphans(); }};
};

}  // namespace cql::detail
