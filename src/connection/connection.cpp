#include "connection/connection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/durations.hpp"
#include "connection/handshake.hpp"

namespace cql::detail {
namespace {

/// With this much unsent, requests are better off waiting where they can still go to another node.
constexpr std::size_t max_backlog = std::size_t{256} << 10;
constexpr std::size_t max_orphans = 256;
/// Cancelled and outrun requests are usually answered soon, which is no reason for a new connection.
constexpr io::duration orphan_grace = std::chrono::seconds{1};
/// A node that owes answers and says nothing is tested after this, so that a frozen one is found out before
/// its requests time out.
constexpr io::duration suspicious_silence = std::chrono::seconds{2};

/// One of the driver's own requests. It frees itself when it ends.
class timed_call final : public exchange, private io::deadline, public recycled {
public:
    timed_call(connection& link, io::duration timeout, connection::answer_handler done)
        : link_{link}, timeout_{timeout}, done_{std::move(done)} {
        link.loop().schedule(*this, timeout);
    }

    void on_answer(protocol::answer&& answer) noexcept override {
        const std::unique_ptr<timed_call> self{this};
        cancel();
        done_(std::move(answer));
    }

    protocol::stream_id stream = 0;

private:
    void on_deadline() override {
        const ref<connection> keep{&link_};
        link_.abandon(stream);
        on_answer(no_answer_within(timeout_));
    }

    connection& link_;
    io::duration timeout_;
    connection::answer_handler done_;
};

}  // namespace

error no_answer_within(io::duration limit) {
    return {errc::timeout, fmt::format("no answer within {}", format_duration(limit)), outcome::unknown};
}

connection::connection(io::reactor& loop, destination target, connection_settings settings,
                       connection_owner& owner, ref<node_record> record)
    : loop_{loop},
      owner_{&owner},
      record_{std::move(record)},
      settings_{std::move(settings)},
      line_{loop, std::move(target), settings_.tls, *this} {
    loop_.schedule(timer_, settings_.connect_timeout);
    dial();
}

/// Also starts over during the handshake, when no request is in flight.
void connection::dial() {
    reader_ = {};
    writer_ = {};
    connected_ = false;
    line_.dial();
}

void connection::on_connected() {
    connected_ = true;
    handshake{*this}.start();
}

void connection::become_ready() {
    state_ = state::ready;
    counted_ = true;
    ++record_->connections;
    loop_.schedule(timer_, next_probe());
    loop_.log().debug("connected to {} with protocol v{}", to_string(peer()), static_cast<int>(version()));
    owner_->on_ready(*this);
}

void connection::call(protocol::opcode kind, bytes_view body, io::duration timeout, answer_handler done) {
    if (is_closed() || in_flight() == stream_table::capacity) {
        loop_.post([done = std::move(done)] {
            done(error{errc::connection_lost, "the connection is closed or full"});
        });
        return;
    }
    auto* const pending = new timed_call{*this, timeout, std::move(done)};
    pending->stream = send(*pending, kind, 0, [&](byte_buffer& out) { out.append(body); });
}

protocol::stream_id connection::send_large(exchange& receiver, protocol::opcode kind, std::uint8_t flags,
                                           bytes_view around, std::size_t gap, const shared_bytes& values) {
    const protocol::stream_id id = streams_.take(receiver, kind);
    flush();
    large_ = std::make_unique<protocol::large_frame>(
        protocol::frame_header{std::to_underlying(version()), flags, id, kind}, around, gap, values,
        writer_.segments());
    flush();
    return id;
}

void connection::arrange_flush() {
    if (writer_.size() >= flush_size) return flush();
    flush_due_ = this;
    loop_.at_turn_end(*this);
}

void connection::run() noexcept {
    const ref<connection> keep = std::move(flush_due_);
    flush();
}

void connection::flush() {
    if (is_closed() || (writer_.size() == 0 && !large_)) return;
    write_large();
    if (!large_ && writer_.size() != 0) {
        line_.stream().write(writer_.finish());
        writer_.clear();
    }
    congested_ = large_ || line_.stream().backlog() > max_backlog;
    if (first_unanswered_write_ || state_ == state::opening) return;
    first_unanswered_write_ = loop_.recent_time();
    if (!probing_ && next_probe() < timer_.due()) loop_.schedule(timer_, next_probe());
}

/// Writes until the network leaves some bytes, after which `on_drained` will come.
void connection::write_large() {
    while (large_ && line_.stream().backlog() == 0) {
        large_->advance(line_.stream().write_part(large_->piece()));
        if (large_->remaining() == 0) large_.reset();
    }
}

std::size_t connection::unsent() noexcept {
    return line_.stream().backlog() + (large_ ? large_->remaining() : 0);
}

void connection::on_drained() {
    congested_ = false;
    if (large_) flush();
    if (owner_) owner_->on_progress();
}

void connection::on_read(std::size_t size) {
    const ref<connection> keep{this};
    reader_.commit(size);
    last_read_ = loop_.read_clock();
    loop_.note_read(size);
    first_unanswered_write_.reset();
    // Told first, so that requests that wait for room go ahead of those that these answers will cause.
    if (owner_) owner_->on_progress();
    try {
        while (!is_closed()) {
            const std::optional<protocol::frame> incoming = reader_.next();
            if (!incoming) break;
            receive(*incoming);
        }
    } catch (const error& malformed) {
        fail(malformed);
    }
    if (state_ == state::retired) retire();
}

void connection::receive(const protocol::frame& incoming) {
    const protocol::frame_header& header = incoming.header;
    // A node that refuses our version may say so in its own.
    const bool may_be_refusal = state_ == state::opening && header.opcode == protocol::opcode::error;
    if (header.version != (std::to_underlying(version()) | protocol::response_bit) && !may_be_refusal)
        [[unlikely]] {
        throw_malformed(fmt::format("it starts with the byte {:#04x}; is this the port for CQL clients?",
                                    header.version));
    }

    // The handshake has one request in flight, on the first id, and its refusal may come on stream 0.
    const protocol::stream_id id =
        may_be_refusal && header.stream == 0 ? protocol::stream_id{1} : header.stream;
    const stream_table::slot* const slot = streams_.find(id);
    if (!slot) [[unlikely]]
        return receive_unsolicited(incoming);
    if (!slot->receiver) [[unlikely]] {
        streams_.release(id);
        --record_->orphans;
        return;
    }
    // Decoded before the id is freed, so that a malformed answer fails its request along with the others.
    protocol::answer answer =
        protocol::read_answer(incoming, slot->asked, slot->receiver->expected_columns, extensions_);
    streams_.release(id)->on_answer(std::move(answer));
}

void connection::receive_unsolicited(const protocol::frame& incoming) {
    if (incoming.header.stream == protocol::event_stream) {
        const protocol::pushed_event event = protocol::read_event(incoming);
        if (owner_) owner_->on_event(event);
        return;
    }
    if (incoming.header.stream != 0 || incoming.header.opcode != protocol::opcode::error) {
        throw_malformed(fmt::format("it is on stream {}, where nothing was asked", incoming.header.stream));
    }
    // Nobody can tell which request this is about, and that one will never be answered.
    const auto problem = std::get<error>(protocol::read_answer(incoming, protocol::opcode::options, nullptr));
    if (problem.code() == errc::protocol_error) {
        return fail({errc::connection_lost, "the node reported a protocol error", outcome::unknown});
    }
    loop_.log().warn("{} reported an error that belongs to no request: {}", to_string(peer()),
                     problem.redacted());
    wear_out();
}

void connection::abandon(protocol::stream_id id) {
    streams_.abandon(id);
    if (is_closed()) return;
    ++record_->orphans;
    if (state_ == state::retired) return retire();
    if (!orphan_timer_.pending()) check_orphans();
}

void connection::check_orphans() {
    const std::size_t limit = std::min(max_orphans, settings_.max_in_flight / 2);
    if (!is_ready() || streams_.orphans() <= limit) return;
    if (streams_.marked_orphans() > limit) {
        loop_.log().warn("{} requests to {} were never answered", streams_.marked_orphans(),
                         to_string(peer()));
        return wear_out();
    }
    streams_.mark_orphans();
    loop_.schedule(orphan_timer_, orphan_grace);
}

void connection::wear_out() {
    if (!is_ready()) return;
    const ref<connection> keep{this};
    connection_owner* const owner = owner_;
    retire();
    owner->on_worn_out(*this);
}

void connection::retire() {
    owner_ = nullptr;
    if (state_ == state::opening || in_flight() == streams_.orphans()) {
        close({errc::connection_lost, "the connection is no longer needed", outcome::unknown});
    } else if (!is_closed()) {
        state_ = state::retired;
    }
}

void connection::on_timer() {
    if (state_ == state::opening) {
        return fail({errc::connect_failed, fmt::format("{} within {}",
                                                       login_          ? "connected, but no login"
                                                       : connected_    ? "connected, but no CQL handshake"
                                                       : settings_.tls ? "no TLS connection"
                                                                       : "no connection",
                                                       format_duration(settings_.connect_timeout))});
    }
    if (next_probe() <= loop_.now()) return probe();
    loop_.schedule(timer_, next_probe());
}

io::instant connection::next_probe() const noexcept {
    const io::instant idle = io::after(last_read_, settings_.heartbeat_interval);
    if (first_unanswered_write_) return std::min(idle, *first_unanswered_write_ + suspicious_silence);
    return in_flight() > streams_.orphans() ? std::min(idle, last_read_ + suspicious_silence) : idle;
}

void connection::probe() {
    if (state_ == state::opening || is_closed() || std::exchange(probing_, true)) return;
    // Any bytes count, either way: on a busy connection this request and its answer may be far behind others.
    call(protocol::opcode::options, {}, settings_.connect_timeout,
         [self = ref<connection>{this}, before = last_read_,
          unsent = unsent()](const protocol::answer& answer) {
             self->probing_ = false;
             if (self->is_closed()) return;
             const bool is_alive = !std::holds_alternative<error>(answer) || self->last_read_ != before ||
                                   self->unsent() < unsent;
             if (is_alive) return self->loop_.schedule(self->timer_, self->next_probe());
             self->fail({errc::connection_lost, "the node did not answer a heartbeat", outcome::unknown});
         });
}

void connection::on_closed(std::error_code cause) {
    const std::string why = cause ? cause.message() : "closed by the node";
    if (state_ != state::opening)
        return fail({errc::connection_lost, "connection lost: " + why, outcome::unknown});
    if (!connected_ && line_.dial_another_way(cause)) return;
    const bool may_want_tls = connected_ && !settings_.tls && streams_.find(1) &&
                              streams_.find(1)->asked == protocol::opcode::options;
    fail({errc::connect_failed, fmt::format("{}{}{}", why, connected_ ? " during the handshake" : "",
                                            may_want_tls ? "; if the node wants TLS, use cqls://" : "")});
}

void connection::on_failed(const error& cause) {
    fail(state_ == state::opening
             ? cause
             : error{errc::connection_lost, fmt::format("connection lost: {}", cause.what()),
                     outcome::unknown});
}

void connection::fail(const error& cause) {
    if (is_closed()) return;
    const ref<connection> keep{this};
    state_ = state::closed;
    if (owner_) std::exchange(owner_, nullptr)->on_closed(*this, cause);
    close(cause);
}

void connection::close(const error& cause) {
    const ref<connection> keep{this};
    state_ = state::closed;
    owner_ = nullptr;
    timer_.cancel();
    orphan_timer_.cancel();
    if (std::exchange(counted_, false)) {
        --record_->connections;
        record_->orphans -= streams_.orphans();
    }
    line_.hang_up();
    large_.reset();
    login_.reset();
    loop_.read_clock();
    // Whatever ended the connection, it says nothing about requests that were already on their way.
    const error lost = cause.with_outcome(outcome::unknown);
    streams_.release_all([&](exchange& receiver) { receiver.on_answer(lost); });
}

}  // namespace cql::detail
