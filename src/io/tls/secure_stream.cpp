#include "io/tls/secure_stream.hpp"

#include "io/tls/engine.hpp"

namespace cql::io::tls {

/// Apart from its stream, because the listener may destroy that in any call.
class secure_stream::filter final : public detail::ref_counted, public stream_listener {
public:
    filter(reactor& owner, context& settings, std::optional<identity> peer)
        : tls{settings.current(owner.log()), std::move(peer)}, loop_{owner} {}

    void flush() {
        if (below && !tls.output.empty()) below->write(tls.output.view());
        if (tls.output.capacity() > kept_output) tls.output = {};
        tls.output.truncate(0);
    }

    void close() {
        if (above && is_secure_) tls.say_goodbye();
        flush();
        above = nullptr;
        below.reset();
    }

    void resume() {
        loop_.post([self = detail::ref<filter>{this}] {
            self->paused = false;
            self->work_off_input();
            if (self->above && !self->paused) self->below->resume_reading();
        });
    }

    engine tls;
    stream_listener* above = nullptr;  ///< Null once closed.
    std::unique_ptr<stream> below;
    bool paused = false;

private:
    static constexpr std::size_t smallest_read = std::size_t{4} << 10;
    static constexpr std::size_t largest_read = std::size_t{128} << 10;
    static constexpr std::size_t kept_output = std::size_t{256} << 10;

    void on_connected() override { work_off_input(); }

    std::span<std::byte> read_space() override {
        received_.make_room(read_size_);
        return received_.spare();
    }

    void on_read(std::size_t size) override {
        const detail::ref<filter> keep{this};
        if (size == received_.capacity()) read_size_ = std::min(2 * size, largest_read);
        tls.input = received_.spare().first(size);
        work_off_input();
        if (above && paused) below->pause_reading();
    }

    void on_drained() override { above->on_drained(); }

    void on_closed(std::error_code cause) override {
        const detail::ref<filter> keep{this};
        if (!has_begun_ || has_delivered_) return std::exchange(above, nullptr)->on_closed(cause);
        // Not every server sends an alert first, and a reset can overtake one.
        fail({errc::tls_failed,
              is_secure_ ? "the node closed the connection right after the TLS handshake; it may "
                           "reject the client certificate, the lack of one, or the server name"
                         : "the node closed the connection during the TLS handshake; it may not speak "
                           "TLS on this port, or want a client certificate"});
    }

    void work_off_input() {
        const detail::ref<filter> keep{this};
        has_begun_ = true;
        if (above && !is_secure_) {
            if (!attempt([this] { is_secure_ = tls.shake_hands(); })) return;
            if (is_secure_) above->on_connected();
        }
        while (above && is_secure_ && !paused && deliver_some()) has_delivered_ = true;
        if (above && !paused && tls.peer_said_goodbye()) {
            stream_listener* const last = above;
            close();
            last->on_closed({});
        }
    }

    bool deliver_some() {
        if (!tls.has_input()) return false;
        std::size_t size = 0;
        if (!attempt([&] { size = tls.decrypt(above->read_space()); }) || size == 0) return false;
        above->on_read(size);
        return true;
    }

    /// Sends what `step` has to say, and ends the stream if it fails.
    bool attempt(const auto& step) {
        try {
            step();
        } catch (const error& failure) {
            fail(failure);
            return false;
        }
        flush();
        return true;
    }

    void fail(const error& cause) {
        stream_listener* const last = std::exchange(above, nullptr);
        close();
        last->on_failed(cause);
    }

    reactor& loop_;
    detail::byte_buffer received_;  ///< Always empty: only its room is used.
    std::size_t read_size_ = smallest_read;
    bool has_begun_ = false;
    bool is_secure_ = false;
    bool has_delivered_ = false;
};

secure_stream::secure_stream(reactor& loop, context& settings, const endpoint& peer,
                             std::uint16_t source_port, identity expected, stream_listener& listener)
    : filter_{detail::make_ref<filter>(loop, settings, std::move(expected))} {
    filter_->above = &listener;
    filter_->below = loop.connect(peer, source_port, *filter_);
}

secure_stream::secure_stream(reactor& loop, context& settings, std::unique_ptr<stream> accepted)
    : filter_{detail::make_ref<filter>(loop, settings, std::nullopt)} {
    filter_->below = std::move(accepted);
}

secure_stream::~secure_stream() { filter_->close(); }

void secure_stream::start(stream_listener& listener) {
    if (!std::exchange(filter_->above, &listener)) filter_->below->start(*filter_);
}

void secure_stream::write(bytes_view bytes) {
    filter_->tls.encrypt(bytes);
    filter_->flush();
}

std::size_t secure_stream::backlog() const noexcept { return filter_->below ? filter_->below->backlog() : 0; }
void secure_stream::pause_reading() noexcept { filter_->paused = true; }
void secure_stream::resume_reading() { filter_->resume(); }
std::string secure_stream::server_name() const { return filter_->tls.server_name(); }

}  // namespace cql::io::tls
