// Plain sockets under uv_poll, because a write to a uv_tcp_t raises SIGPIPE unless the application ignores
// it.
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io/uv/uv_loop.hpp"

namespace cql::io {
namespace {

std::error_code last_error() noexcept { return {errno, std::system_category()}; }
bool would_block() noexcept { return errno == EAGAIN || errno == EINTR; }

struct socket_address {
    explicit socket_address(const endpoint& where)
        : size{where.address.is_v6() ? socklen_t{sizeof(sockaddr_in6)} : socklen_t{sizeof(sockaddr_in)}} {
        const std::string host = to_string(where.address);
        where.address.is_v6()
            ? uv_ip6_addr(host.c_str(), where.port, reinterpret_cast<sockaddr_in6*>(&storage))
            : uv_ip4_addr(host.c_str(), where.port, reinterpret_cast<sockaddr_in*>(&storage));
    }
    sockaddr* get() noexcept { return reinterpret_cast<sockaddr*>(&storage); }

    sockaddr_storage storage{};
    socklen_t size;
};

/// A non-blocking socket, and the watch on it.
class watched_socket : public detail::ref_counted {
public:
    /// Takes over the result of the call that made a socket. Throws `std::system_error` if that failed.
    watched_socket(uv_loop& loop, int descriptor) : loop_{loop}, descriptor_{descriptor} {
        if (descriptor < 0) throw std::system_error{last_error()};
        try {
            poll_ = open_handle(uv_poll_init_socket, loop.host(), this, descriptor);
        } catch (...) {
            ::close(descriptor);
            throw;
        }
    }
    ~watched_socket() override { close(); }

    void close() noexcept {
        if (!poll_) return;
        poll_.reset();
        // Without the shutdown, a forked child's copy of the descriptor would keep the connection open.
        ::shutdown(descriptor_, SHUT_RDWR);
        ::close(descriptor_);
    }

    static int open_for(const socket_address& address) noexcept {
        return ::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    }

protected:
    [[nodiscard]] bool is_open() const noexcept { return poll_ != nullptr; }
    void switch_on(int level, int option) const noexcept {
        const int on = 1;
        ::setsockopt(descriptor_, level, option, &on, sizeof on);
    }
    void watch(int events) noexcept {
        if (is_open() && std::exchange(watched_, events) != events)
            uv_poll_start(poll_.get(), events, on_poll);
    }

    uv_loop& loop_;
    const int descriptor_;

private:
    /// After an error of the socket, which the next call on it gives, all events are said to have come.
    virtual void on_ready(int events) = 0;

    static void on_poll(uv_poll_t* handle, int status, int events) {
        const detail::ref<watched_socket> self{static_cast<watched_socket*>(handle->data)};
        if (status < 0) self->watched_ = 0;  // libuv has stopped the watch.
        self->loop_.enter([&] { self->on_ready(status < 0 ? UV_READABLE | UV_WRITABLE : events); });
    }

    handle_ptr<uv_poll_t> poll_;
    int watched_ = 0;
};

class channel final : public watched_socket {
public:
    channel(uv_loop& loop, int descriptor) : watched_socket{loop, descriptor} {
        switch_on(IPPROTO_TCP, TCP_NODELAY);
    }

    void connect(const endpoint& peer, std::uint16_t source_port, stream_listener& listener) {
        listener_ = &listener;
        connecting_ = true;
        socket_address to{peer};
        socket_address from{{*inet::parse(peer.address.is_v6() ? "::" : "0.0.0.0"), source_port}};
        if ((source_port == 0 || ::bind(descriptor_, from.get(), from.size) == 0) &&
            (::connect(descriptor_, to.get(), to.size) == 0 || errno == EINPROGRESS)) {
            return watch(UV_WRITABLE);
        }
        loop_.post([self = detail::ref<channel>{this}, cause = last_error()] { self->end(cause); });
    }

    void start(stream_listener& listener) noexcept {
        listener_ = &listener;
        set_paused(false);
    }

    [[nodiscard]] std::uint16_t peer_port() const noexcept {
        socket_address peer{endpoint{}};
        peer.size = sizeof peer.storage;
        if (::getpeername(descriptor_, peer.get(), &peer.size) != 0) return 0;
        return from_socket_address(*peer.get())->port;
    }

    void set_paused(bool paused) noexcept {
        paused_ = paused;
        update_watch();
    }

    void write(bytes_view bytes) {
        if (!is_open() || write_failed_) return;
        if (backlog() == 0) bytes = bytes.subspan(send_some(bytes));
        if (bytes.empty() || write_failed_) return;
        unsent_.append(bytes);
        update_watch();
    }

    [[nodiscard]] std::size_t backlog() const noexcept { return unsent_.size() - sent_; }

private:
    void update_watch() noexcept {
        watch((paused_ ? 0 : UV_READABLE) | (backlog() != 0 && !write_failed_ ? UV_WRITABLE : 0));
    }

    /// After a failure the read fails too, but only once it has delivered what the peer sent before it
    /// closed.
    std::size_t send_some(bytes_view bytes) noexcept {
        const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && !would_block()) write_failed_ = true;
        return static_cast<std::size_t>(std::max<ssize_t>(sent, 0));
    }

    void on_ready(int events) override {
        if (std::exchange(connecting_, false)) {
            finish_connecting();
        } else {
            if ((events & UV_WRITABLE) != 0 && backlog() != 0) send_backlog();
            if ((events & UV_READABLE) != 0) read();
        }
        update_watch();
    }

    void finish_connecting() {
        int problem = 0;
        socklen_t size = sizeof problem;
        ::getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &problem, &size);
        problem == 0 ? listener_->on_connected() : end({problem, std::system_category()});
    }

    void send_backlog() {
        sent_ += send_some(unsent_.view().subspan(sent_));
        if (sent_ > backlog()) unsent_.erase_front(std::exchange(sent_, 0));
        if (backlog() != 0) return;
        unsent_ = {};
        listener_->on_drained();
    }

    void read() {
        for (std::size_t total = 0; total < most_read_at_once && is_open() && !paused_;) {
            const std::span<std::byte> space = listener_->read_space();
            const ssize_t size = ::recv(descriptor_, space.data(), space.size(), 0);
            if (size < 0 && would_block()) return;
            if (size <= 0) return end(size == 0 ? std::error_code{} : last_error());
            listener_->on_read(static_cast<std::size_t>(size));
            if (static_cast<std::size_t>(size) < space.size()) return;
            total += space.size();
        }
    }

    void end(std::error_code cause) {
        if (!is_open()) return;
        close();
        listener_->on_closed(cause);
    }

    stream_listener* listener_ = nullptr;
    detail::byte_buffer unsent_;
    std::size_t sent_ = 0;  ///< Of `unsent_`.
    bool connecting_ = false;
    bool paused_ = false;
    bool write_failed_ = false;
};

class uv_stream final : public stream {
public:
    explicit uv_stream(detail::ref<channel> opened) noexcept : channel_{std::move(opened)} {}
    ~uv_stream() override { channel_->close(); }

    void start(stream_listener& listener) override { channel_->start(listener); }
    [[nodiscard]] std::uint16_t peer_port() const noexcept override { return channel_->peer_port(); }
    void pause_reading() noexcept override { channel_->set_paused(true); }
    void resume_reading() override { channel_->set_paused(false); }
    void write(bytes_view bytes) override { channel_->write(bytes); }
    [[nodiscard]] std::size_t backlog() const noexcept override { return channel_->backlog(); }

private:
    detail::ref<channel> channel_;
};

/// For when not even a socket could be had, as at the limit of open files.
class failed_stream final : public stream {
public:
    failed_stream(reactor& loop, std::error_code cause, stream_listener& listener)
        : report_{[cause, &listener] { listener.on_closed(cause); }} {
        loop.schedule(report_, duration::zero());
    }

    void start(stream_listener&) override {}
    void pause_reading() noexcept override {}
    void resume_reading() override {}
    void write(bytes_view) override {}
    [[nodiscard]] std::size_t backlog() const noexcept override { return 0; }

private:
    timer report_;
};

class listening_socket final : public watched_socket {
public:
    listening_socket(uv_loop& loop, const endpoint& local, reactor::accept_handler on_accept)
        : watched_socket{loop, open_for(socket_address{local})}, on_accept_{std::move(on_accept)} {
        socket_address address{local};
        switch_on(SOL_SOCKET, SO_REUSEADDR);
        if (::bind(descriptor_, address.get(), address.size) != 0 || ::listen(descriptor_, SOMAXCONN) != 0 ||
            ::getsockname(descriptor_, address.get(), &address.size) != 0) {
            throw std::system_error{last_error(), "cannot listen on " + to_string(local)};
        }
        bound = *from_socket_address(*address.get());
        watch(UV_READABLE);
    }

    endpoint bound;

private:
    void on_ready(int /*events*/) override {
        const int accepted = ::accept4(descriptor_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (accepted >= 0)
            on_accept_(std::make_unique<uv_stream>(detail::make_ref<channel>(loop_, accepted)));
    }

    reactor::accept_handler on_accept_;
};

class uv_acceptor final : public acceptor {
public:
    explicit uv_acceptor(detail::ref<listening_socket> opened) noexcept : socket_{std::move(opened)} {}
    ~uv_acceptor() override { socket_->close(); }

    [[nodiscard]] endpoint local_endpoint() const override { return socket_->bound; }

private:
    detail::ref<listening_socket> socket_;
};

}  // namespace

std::optional<endpoint> from_socket_address(const sockaddr& address) {
    const auto make = [](const auto& raw, in_port_t port) {
        return endpoint{*inet::from_bytes(std::as_bytes(std::span{&raw, 1})), ntohs(port)};
    };
    if (address.sa_family == AF_INET) {
        const auto& v4 = reinterpret_cast<const sockaddr_in&>(address);
        return make(v4.sin_addr, v4.sin_port);
    }
    if (address.sa_family != AF_INET6) return std::nullopt;
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(address);
    return make(v6.sin6_addr, v6.sin6_port);
}

std::unique_ptr<stream> uv_loop::connect(const endpoint& peer, std::uint16_t source_port,
                                         stream_listener& listener) try {
    const auto opening = detail::make_ref<channel>(*this, watched_socket::open_for(socket_address{peer}));
    opening->connect(peer, source_port, listener);
    return std::make_unique<uv_stream>(opening);
} catch (const std::system_error& failure) {
    return std::make_unique<failed_stream>(*this, failure.code(), listener);
}

std::unique_ptr<acceptor> uv_loop::listen(const endpoint& local, accept_handler on_accept) {
    return std::make_unique<uv_acceptor>(
        detail::make_ref<listening_socket>(*this, local, std::move(on_accept)));
}

}  // namespace cql::io
