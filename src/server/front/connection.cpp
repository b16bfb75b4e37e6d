#include "server/front/connection.hpp"

namespace cql::server {
namespace {

using protocol::stream_id;

/// Answers are written without waiting for the rest of their read once they are this large.
constexpr std::size_t large_write = std::size_t{256} << 10;
/// A client that leaves more than this unread is dropped.
constexpr std::size_t max_backlog = std::size_t{1} << 30;

}  // namespace

connection::connection(shared_state& shared, coordinator& node, std::size_t id,
                       std::unique_ptr<io::stream> socket, std::function<void()> on_end)
    : shared_{shared},
      node_{node.node()},
      id_{id},
      conversation_{node, shared.db.identity.max_protocol},
      on_end_{std::move(on_end)},
      socket_{std::move(socket)} {
    socket_->start(*this);
}

void connection::push(const event& news) {
    if (!conversation_.is_registered_for(news.type)) return;
    send(protocol::event_stream, {protocol::opcode::event, news.body.view()});
    flush();
}

void connection::release_held() {
    for (const held_reply& held : std::exchange(held_, {}))
        send(held.stream, {held.opcode, held.body, held.flags});
    flush();
}

void connection::on_read(std::size_t size) {
    reader_.commit(size);
    try {
        while (!closing_) {
            const std::optional<protocol::frame> message = reader_.next();
            if (!message) break;
            serve(*message);
        }
    } catch (const std::exception& thrown) {
        // The framing is lost, so the error has no stream and nothing more can be understood.
        send(0, conversation_.refuse(thrown));
        closing_ = true;
    }
    flush();
    if (closing_) end();
}

void connection::on_closed(std::error_code /*cause*/) { end(); }

void connection::serve(const protocol::frame& message) {
    const stream_id stream = message.header.stream;
    const request* incoming = nullptr;
    try {
        incoming = &conversation_.decode(message);
    } catch (const std::exception& thrown) {
        return send(stream, conversation_.refuse(thrown));
    }
    if (shared_.monitor.is_watching()) {
        if (const auto action = shared_.monitor.inspect(*incoming, node_, id_, shared_.loop.now())) {
            return std::visit([&](const auto& fault) { misbehave(fault, *incoming, stream); }, *action);
        }
    }
    send(stream, apply(*incoming));
}

reply connection::apply(const request& incoming) {
    try {
        return conversation_.answer(incoming);
    } catch (const std::exception& thrown) {
        return conversation_.refuse(thrown);
    }
}

void connection::misbehave(const testing::reply_error& fault, const request& /*incoming*/, stream_id stream) {
    send(stream, conversation_.refuse(fault.details));
}

void connection::misbehave(const testing::hold& /*fault*/, const request& incoming, stream_id stream) {
    const reply kept = apply(incoming);
    held_.push_back({stream, kept.opcode, kept.flags, detail::to_blob(kept.body)});
}

void connection::misbehave(const testing::close_connection& fault, const request& incoming,
                           stream_id /*stream*/) {
    if (fault.apply) apply(incoming);
    closing_ = true;
}

void connection::misbehave(const testing::reply_raw& fault, const request& /*incoming*/, stream_id stream) {
    send(stream, {protocol::opcode{fault.opcode}, fault.body});
}

void connection::misbehave(const testing::send_bytes& fault, const request& /*incoming*/,
                           stream_id /*stream*/) {
    flush();
    socket_->write(fault.bytes);
}

void connection::send(stream_id stream, const reply& message) {
    const auto version = static_cast<std::uint8_t>(conversation_.version());
    writer_.add(
        {static_cast<std::uint8_t>(version | protocol::response_bit), message.flags, stream, message.opcode},
        [&](byte_buffer& out) { out.append(message.body); });
    // On v5, the READY that answers STARTUP is the last bare frame in either direction.
    if (message.opcode == protocol::opcode::ready && !segmented_ && conversation_.is_started() &&
        conversation_.version() >= protocol_version::v5) {
        segmented_ = true;
        reader_.start_segments();
        writer_.start_segments();
    }
    if (++unwritten_answers_ == shared_.benchmark.answers_per_write || writer_.size() >= large_write) flush();
}

void connection::flush() {
    if (std::exchange(unwritten_answers_, 0) == 0) return;
    socket_->write(writer_.finish());
    writer_.clear();
    if (socket_->backlog() > max_backlog) closing_ = true;
}

void connection::end() { std::exchange(on_end_, nullptr)(); }

}  // namespace cql::server
