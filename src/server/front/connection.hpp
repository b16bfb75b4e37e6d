#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "server/front/conversation.hpp"
#include "server/front/event.hpp"

namespace cql::server {

/// One client's socket: it takes the frames to a `conversation` and the replies back, unless a fault
/// says otherwise.
class connection final : io::stream_listener {
public:
    /// `on_end` is to destroy the connection. It is called only from the stream's own calls and from
    /// `release_held`.
    connection(shared_state& shared, coordinator& node, const testing::node_options& options, std::size_t id,
               std::unique_ptr<io::stream> socket, std::function<void()> on_end,
               const protocol::extensions& offer = {});

    [[nodiscard]] std::uint16_t shard() const noexcept { return conversation_.shard(); }

    /// Does nothing unless the client registered for it.
    void push(const event& news);
    void release_held();

private:
    /// A request, and where its answer goes.
    struct call {
        const request& incoming;
        protocol::stream_id stream;
    };

    /// An answer that is to be sent later.
    struct kept_reply {
        protocol::frame_header header;
        byte_buffer body;
    };

    std::span<std::byte> read_space() override { return space_ = reader_.space(); }
    void on_read(std::size_t size) override;
    void on_closed(std::error_code cause) override;

    /// Serves the frames that have been read, and may end the connection.
    void serve_input();
    void serve(const protocol::frame& message);
    /// The request's reply, which may be an error.
    reply apply(const request& incoming, coordinator::rows wanted = coordinator::rows::all);
    kept_reply apply_and_keep(const call& asked);

    /// One for each kind of fault, in connection_faults.cpp.
    void misbehave(const testing::reply_error& fault, const call& asked);
    void misbehave(const testing::hold& fault, const call& asked);
    void misbehave(const testing::delay& fault, const call& asked);
    void misbehave(const testing::drop_reply& fault, const call& asked);
    void misbehave(const testing::close_connection& fault, const call& asked);
    void misbehave(const testing::go_silent& fault, const call& asked);
    void misbehave(const testing::stop_reading& fault, const call& asked);
    void misbehave(const testing::corrupt_reply& fault, const call& asked);
    void misbehave(const testing::reply_rows& fault, const call& asked);
    void misbehave(const testing::empty_page& fault, const call& asked);
    void misbehave(const testing::decorate_reply& fault, const call& asked);
    void misbehave(const testing::reply_raw& fault, const call& asked);
    void misbehave(const testing::send_bytes& fault, const call& asked);

    void send(protocol::stream_id stream, const reply& message) {
        send(stream, message, conversation_.version());
    }
    void send(protocol::stream_id stream, const reply& message, protocol_version version);
    void send(const kept_reply& kept);
    void add_frame(const protocol::frame_header& header, const auto& write_body);
    void flush();
    void end();

    shared_state& shared_;
    std::size_t node_;
    std::size_t id_;
    conversation conversation_;
    protocol::frame_reader reader_;
    protocol::frame_writer writer_;
    std::span<std::byte> space_;  ///< Of the latest read.
    std::size_t unwritten_answers_ = 0;
    bool ready_ = false;  ///< STARTUP has been answered.
    bool has_read_ = false;
    bool silent_ = false;
    bool paused_ = false;
    bool closing_ = false;
    std::vector<kept_reply> held_;
    std::list<io::timer> delayed_;
    std::optional<call> stalled_;  ///< While it is set, the reader is left alone, so the request stays valid.
    std::optional<std::size_t> corrupt_at_;  ///< In the next write.
    std::function<void()> on_end_;
    std::unique_ptr<io::stream> socket_;
};

}  // namespace cql::server
