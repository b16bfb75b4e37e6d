#include <boost/asio/post.hpp>

#include "io/asio/asio_loop.hpp"

// Asio's calls put their error in an argument, and return it too only unless BOOST_ASIO_NO_DEPRECATED is set.
// NOLINTBEGIN(bugprone-unused-return-value)
namespace cql::io {
namespace {

using asio::ip::tcp;
using tcp_socket = asio::basic_stream_socket<tcp, context_executor>;

tcp::endpoint to_asio(const endpoint& where) {
    return {asio::ip::make_address(to_string(where.address)), where.port};
}

void keep_from_programs(int descriptor) noexcept { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void open_socket(auto& socket, const tcp::endpoint& address, asio_error& failure) {
    socket.open(address.protocol(), failure);
    if (!failure) keep_from_programs(socket.native_handle());
}

/// A socket with its pending operations, which keep it alive after its `stream` is gone.
class channel final : public detail::ref_counted {
public:
    channel(asio_loop& loop, tcp_socket socket) : loop_{loop}, socket_{std::move(socket)} {}

    void connect(const tcp::endpoint& peer, std::uint16_t source_port, stream_listener& listener) {
        listener_ = &listener;
        asio_error refusal;
        open_socket(socket_, peer, refusal);
        if (!refusal && source_port != 0) socket_.bind({peer.protocol(), source_port}, refusal);
        if (refusal) {
            return asio::post(socket_.get_executor(),
                              loop_.on_loop([self = share(), refusal] { self->end(refusal); }));
        }
        socket_.async_connect(peer, loop_.on_loop([self = share()](asio_error failure) {
            if (failure) return self->end(failure);
            if (!self->listener_) return;
            self->tune();
            self->listener_->on_connected();
            self->read();
        }));
    }

    void start(stream_listener& listener) {
        listener_ = &listener;
        keep_from_programs(socket_.native_handle());
        tune();
        resume_reading();
    }

    [[nodiscard]] std::uint16_t peer_port() const noexcept {
        asio_error ignored;
        return socket_.remote_endpoint(ignored).port();
    }

    void pause_reading() noexcept { paused_ = true; }

    void resume_reading() {
        paused_ = false;
        asio::post(socket_.get_executor(), loop_.on_loop([self = share()] { self->read(); }));
    }

    void write(bytes_view bytes) {
        if (write_failed_) return;
        if (backlog() > 0) return waiting_.append(bytes);
        write_part(bytes, bytes.size());
    }

    /// Sends what the network takes now, and keeps up to `most_kept` of the rest. Returns the sum.
    std::size_t write_part(bytes_view bytes, std::size_t most_kept) {
        asio_error ignored;  // The asynchronous write meets the same failure.
        const std::size_t sent = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), ignored);
        if (sent == bytes.size()) return sent;
        sending_.append(bytes.subspan(sent, std::min(most_kept, bytes.size() - sent)));
        send_backlog();
        return sent + sending_.size();
    }

    [[nodiscard]] std::size_t backlog() const noexcept { return sending_.size() - sent_ + waiting_.size(); }

    void close() noexcept {
        listener_ = nullptr;
        asio_error ignored;
        // Without the shutdown, a forked child's copy of the descriptor would keep the connection open.
        socket_.shutdown(tcp::socket::shutdown_both, ignored);
        socket_.close(ignored);
    }

private:
    detail::ref<channel> share() noexcept { return this; }

    void tune() noexcept {
        asio_error ignored;  // A socket that refuses these is broken, and its first read says so.
        socket_.set_option(tcp::no_delay{true}, ignored);
        socket_.non_blocking(true, ignored);
    }

    void read() {
        if (!listener_ || paused_) return;
        const std::span<std::byte> space = listener_->read_space();
        socket_.async_read_some(
            asio::buffer(space.data(), space.size()),
            loop_.on_loop([self = share(), room = space.size()](asio_error failure, std::size_t size) {
                if (failure) return self->end(failure);
                if (size == room) self->loop_.note_full_read(size);
                if (self->listener_) self->listener_->on_read(size);
                self->read();
            }));
    }

    void send_backlog() {
        socket_.async_write_some(asio::buffer(sending_.data() + sent_, sending_.size() - sent_),
                                 loop_.on_loop([self = share()](asio_error failure, std::size_t size) {
                                     if (self->listener_) self->on_sent(failure, size);
                                 }));
    }

    void on_sent(asio_error failure, std::size_t size) {
        // The read fails too, but only after it has delivered what the peer sent before it closed.
        write_failed_ = failure.failed();
        if (write_failed_) return;
        sent_ += size;
        if (sent_ == sending_.size()) {
            sending_ = std::exchange(waiting_, {});
            sent_ = 0;
        }
        sending_.empty() ? listener_->on_drained() : send_backlog();
    }

    void end(asio_error cause) {
        stream_listener* const listener = listener_;
        if (!listener) return;
        close();
        listener->on_closed(cause == asio::error::eof
                                ? std::error_code{}
                                : std::error_code{cause.value(), std::system_category()});
    }

    asio_loop& loop_;
    tcp_socket socket_;
    stream_listener* listener_ = nullptr;  ///< Null once closed.
    detail::byte_buffer sending_;          ///< Asio holds a pointer into it.
    std::size_t sent_ = 0;
    detail::byte_buffer waiting_;
    bool write_failed_ = false;
    bool paused_ = false;
};

class asio_stream final : public stream {
public:
    asio_stream(asio_loop& loop, tcp_socket socket)
        : channel_{detail::make_ref<channel>(loop, std::move(socket))} {}
    ~asio_stream() override { channel_->close(); }

    void connect(const endpoint& peer, std::uint16_t source_port, stream_listener& listener) {
        channel_->connect(to_asio(peer), source_port, listener);
    }
    [[nodiscard]] std::uint16_t peer_port() const noexcept override { return channel_->peer_port(); }
    void start(stream_listener& listener) override { channel_->start(listener); }
    void pause_reading() noexcept override { channel_->pause_reading(); }
    void resume_reading() override { channel_->resume_reading(); }
    void write(bytes_view bytes) override { channel_->write(bytes); }
    /// A few bytes are enough of a backlog to hear when the network has room again.
    std::size_t write_part(bytes_view bytes) override { return channel_->write_part(bytes, 4096); }
    [[nodiscard]] std::size_t backlog() const noexcept override { return channel_->backlog(); }

private:
    detail::ref<channel> channel_;
};

class asio_acceptor final : public acceptor {
public:
    asio_acceptor(asio_loop& loop, const endpoint& local, reactor::accept_handler on_accept)
        : state_{std::make_shared<state>(loop, std::move(on_accept))} {
        const tcp::endpoint address = to_asio(local);
        auto& socket = state_->socket;
        asio_error failure;
        open_socket(socket, address, failure);
        if (!failure) socket.set_option(tcp::acceptor::reuse_address{true}, failure);
        if (!failure) socket.bind(address, failure);
        if (!failure) socket.listen(tcp::acceptor::max_listen_connections, failure);
        if (failure) {
            throw std::system_error{failure.value(), std::system_category(),
                                    "cannot listen on " + to_string(local)};
        }
        accept(state_);
    }

    ~asio_acceptor() override {
        asio_error ignored;
        state_->socket.close(ignored);
    }

    [[nodiscard]] endpoint local_endpoint() const override {
        const tcp::endpoint bound = state_->socket.local_endpoint();
        return {from_asio(bound.address()), bound.port()};
    }

private:
    struct state {
        state(asio_loop& owner, reactor::accept_handler handler)
            : loop{owner}, socket{owner.context()}, on_accept{std::move(handler)} {}

        asio_loop& loop;
        asio::basic_socket_acceptor<tcp, context_executor> socket;
        reactor::accept_handler on_accept;
    };

    static void accept(const std::shared_ptr<state>& self) {
        self->socket.async_accept(self->loop.on_loop([self](asio_error failure, tcp_socket peer) {
            if (!failure && self->socket.is_open())
                self->on_accept(std::make_unique<asio_stream>(self->loop, std::move(peer)));
            if (self->socket.is_open()) accept(self);
        }));
    }

    std::shared_ptr<state> state_;
};

}  // namespace

std::unique_ptr<stream> asio_loop::connect(const endpoint& peer, std::uint16_t source_port,
                                           stream_listener& listener) {
    auto opening = std::make_unique<asio_stream>(*this, tcp_socket{context_});
    opening->connect(peer, source_port, listener);
    return opening;
}

std::unique_ptr<acceptor> asio_loop::listen(const endpoint& local, accept_handler on_accept) {
    return std::make_unique<asio_acceptor>(*this, local, std::move(on_accept));
}

}  // namespace cql::io
// NOLINTEND(bugprone-unused-return-value)
