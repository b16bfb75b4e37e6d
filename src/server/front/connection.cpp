#include "server/front/connection.hpp"

#include <utility>

#include "server/rejection.hpp"

namespace cql::server {
namespace {

using protocol::stream_id;

/// Answers are written without waiting for the rest of their read once they are this large.
constexpr std::size_t large_write = std::size_t{256} << 10;
/// A client that leaves more than this unread is dropped.
constexpr std::size_t max_backlog = std::size_t{1} << 30;

protocol::frame_header header_of(const reply& message, stream_id stream, protocol_version version) noexcept {
    return {static_cast<std::uint8_t>(std::to_underlying(version) | protocol::response_bit),
            message.flags(version), stream, message.opcode};
}

}  // namespace

connection::connection(shared_state& shared, coordinator& node, const testing::node_options& options,
                       std::size_t id, std::unique_ptr<io::stream> socket, std::function<void()> on_end,
                       const protocol::extensions& offer)
    : shared_{shared},
      node_{node.node()},
      id_{id},
      conversation_{node, options, shared.login, offer},
      on_end_{std::move(on_end)},
      socket_{std::move(socket)} {
    socket_->start(*this);
}

void connection::push(const event& news) {
    if (!conversation_.is_registered_for(news.type())) return;
    send(protocol::event_stream, {protocol::opcode::event, news.body(conversation_.version()).view()});
    flush();
}

void connection::release_held() {
    for (const kept_reply& held : std::exchange(held_, {})) send(held);
    if (!stalled_) return flush();
    send(stalled_->stream, apply(stalled_->incoming));
    stalled_.reset();
    serve_input();
}

void connection::on_read(std::size_t size) {
    // A TLS greeting, taken for a frame, would announce a body that never comes.
    constexpr std::byte tls_handshake{0x16};
    if (!std::exchange(has_read_, true) && space_.front() == tls_handshake) {
        send(0, conversation_.refuse(rejection(errc::protocol_error, "This port does not take TLS")));
        flush();
        return end();
    }
    reader_.commit(size);
    serve_input();
}

void connection::on_closed(std::error_code /*cause*/) { end(); }

void connection::serve_input() {
    try {
        while (!closing_ && !stalled_) {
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
    if (closing_) return end();
    if (paused_ == stalled_.has_value()) return;
    paused_ = !paused_;
    paused_ ? socket_->pause_reading() : socket_->resume_reading();
}

void connection::serve(const protocol::frame& message) {
    const request* incoming = nullptr;
    try {
        incoming = &conversation_.decode(message);
    } catch (const std::exception& thrown) {
        const auto [version, stream] = conversation_.address_refusal(message.header);
        return send(stream, conversation_.refuse(thrown), version);
    }
    const call asked{*incoming, message.header.stream};
    if (shared_.monitor.is_watching()) shared_.monitor.log(*incoming, node_, id_, shared_.loop.now());
    if (silent_) return;
    if (const auto action = shared_.monitor.fault_for(*incoming, node_)) {
        return std::visit([&](const auto& fault) { misbehave(fault, asked); }, *action);
    }
    send(asked.stream, apply(*incoming));
}

reply connection::apply(const request& incoming, coordinator::rows wanted) {
    try {
        return conversation_.answer(incoming, wanted);
    } catch (const std::exception& thrown) {
        return conversation_.refuse(thrown);
    }
}

connection::kept_reply connection::apply_and_keep(const call& asked) {
    const reply made = apply(asked.incoming);
    kept_reply kept{header_of(made, asked.stream, conversation_.version())};
    made.write(kept.body, conversation_.version());
    return kept;
}

void connection::add_frame(const protocol::frame_header& header, const auto& write_body) {
    if (silent_) return;
    const bool gets_ready =
        !ready_ && conversation_.is_started() &&
        (header.opcode == protocol::opcode::ready || header.opcode == protocol::opcode::authenticate);
    if (gets_ready) {
        ready_ = true;
        reader_.set_compression(conversation_.compression());
        writer_.set_compression(conversation_.compression());
    }
    // The answer to STARTUP is compressed before v5, and on v5 is the last bare frame in either direction.
    writer_.add(header, write_body);
    if (gets_ready && conversation_.version() >= protocol_version::v5) {
        reader_.start_segments();
        writer_.start_segments();
    }
    if (++unwritten_answers_ == shared_.benchmark.answers_per_write || writer_.size() >= large_write) flush();
}

void connection::send(stream_id stream, const reply& message, protocol_version version) {
    add_frame(header_of(message, stream, version), [&](byte_buffer& out) { message.write(out, version); });
}

void connection::send(const kept_reply& kept) {
    add_frame(kept.header, [&](byte_buffer& out) { out.append(kept.body.view()); });
}

void connection::flush() {
    if (std::exchange(unwritten_answers_, 0) == 0) return;
    if (const std::optional<std::size_t> offset = std::exchange(corrupt_at_, std::nullopt)) {
        blob damaged = detail::to_blob(writer_.finish());
        damaged[*offset % damaged.size()] ^= std::byte{1};
        socket_->write(damaged);
    } else {
        socket_->write(writer_.finish());
    }
    writer_.clear();
    if (socket_->backlog() > max_backlog) closing_ = true;
}

void connection::end() { std::exchange(on_end_, nullptr)(); }

}  // namespace cql::server
