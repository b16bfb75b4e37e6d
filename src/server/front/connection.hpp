#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "server/front/conversation.hpp"

namespace cql::server {

/// One client's socket: it takes the frames to a `conversation` and the replies back, unless a fault
/// says otherwise.
class connection final : io::stream_listener {
public:
    /// `on_end` is to destroy the connection. It is called only from the stream's own calls.
    connection(shared_state& shared, coordinator& node, std::size_t id, std::unique_ptr<io::stream> socket,
               std::function<void()> on_end);

    /// Does nothing unless the client registered for it.
    void push(const event& news);
    void release_held();

private:
    struct held_reply {
        protocol::stream_id stream;
        protocol::opcode opcode;
        std::uint8_t flags;
        blob body;
    };

    std::span<std::byte> read_space() override { return reader_.space(); }
    void on_read(std::size_t size) override;
    void on_closed(std::error_code cause) override;

    void serve(const protocol::frame& message);
    /// The request's reply, which may be an error.
    reply apply(const request& incoming);

    /// One for each kind of fault.
    void misbehave(const testing::reply_error& fault, const request& incoming, protocol::stream_id stream);
    void misbehave(const testing::hold& fault, const request& incoming, protocol::stream_id stream);
    void misbehave(const testing::close_connection& fault, const request& incoming,
                   protocol::stream_id stream);
    void misbehave(const testing::reply_raw& fault, const request& incoming, protocol::stream_id stream);
    void misbehave(const testing::send_bytes& fault, const request& incoming, protocol::stream_id stream);

    void send(protocol::stream_id stream, const reply& message);
    void flush();
    void end();

    shared_state& shared_;
    std::size_t node_;
    std::size_t id_;
    conversation conversation_;
    protocol::frame_reader reader_;
    protocol::frame_writer writer_;
    std::size_t unwritten_answers_ = 0;
    bool segmented_ = false;
    bool closing_ = false;
    std::vector<held_reply> held_;
    std::function<void()> on_end_;
    std::unique_ptr<io::stream> socket_;
};

}  // namespace cql::server
