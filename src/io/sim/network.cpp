#include "io/sim/network.hpp"

#include <algorithm>
#include <list>

namespace cql::io::sim {
namespace {

/// How many bytes a sender may be ahead of its reader.
constexpr std::size_t window_size = std::size_t{64} << 10;
constexpr std::uint16_t first_free_port = 40'000;

/// One end of a connection. Events on their way to it keep it alive after its `stream` is gone.
class socket : public std::enable_shared_from_this<socket> {
public:
    socket(loop& owner, std::uint16_t client_port) : client_port{client_port}, loop_{&owner} {}

    void connect(const endpoint& peer, stream_listener& listener);

    /// Makes this the server's end, and tells the client.
    void accept(const std::shared_ptr<socket>& client) {
        peer_ = client;
        server_address_ = client->server_address_;
        client->peer_ = weak_from_this();
        send([](socket& other) {
            if (other.listener_) other.listener_->on_connected();
        });
    }

    void start(stream_listener& listener) {
        listener_ = &listener;
        resume_reading();
    }

    void pause_reading() noexcept { paused_ = true; }

    void resume_reading() {
        paused_ = false;
        loop_->at(loop_->now(), [self = shared_from_this()] { self->deliver(); });
    }

    void write(bytes_view bytes) {
        if (backlog_.empty()) bytes = bytes.subspan(transmit(bytes));
        backlog_.append(bytes);
    }

    [[nodiscard]] std::size_t backlog() const noexcept { return backlog_.size() - backlog_sent_; }

    void close() {
        listener_ = nullptr;
        if (std::exchange(closed_, true)) return;
        send([](socket& other) {
            other.peer_closed_ = true;
            other.deliver();
        });
    }

    const std::uint16_t client_port;

private:
    /// Runs `arrive` on the other end, after all that was sent before.
    void send(std::function<void(socket&)> arrive) {
        const std::shared_ptr<socket> other = peer_.lock();
        if (!other || other->closed_) return;
        last_arrival_ = std::max(last_arrival_, loop_->world().arrival_time());
        other->loop_->at(last_arrival_, [other, arrive = std::move(arrive)] { other->receive(arrive); });
    }

    void receive(const std::function<void(socket&)>& arrive) {
        if (held_up_.empty() && !loop_->world().cut_off.contains(server_address_)) return arrive(*this);
        held_up_.push_back(arrive);
        if (held_up_.size() == 1) receive_held_up();
    }

    void receive_held_up() {
        world& network = loop_->world();
        if (const auto cut = network.cut_off.find(server_address_); cut != network.cut_off.end()) {
            cut->second.emplace_back([self = shared_from_this()] {
                self->loop_->at(self->loop_->world().arrival_time(), [self] { self->receive_held_up(); });
            });
            return;
        }
        for (const auto& arrive : std::exchange(held_up_, {})) arrive(*this);
    }

    void reach(const endpoint& peer);

    /// Sends as much as the window allows, and returns how much that was.
    std::size_t transmit(bytes_view bytes) {
        const std::size_t taken = std::min(bytes.size(), window_);
        window_ -= taken;
        world& chance = loop_->world();
        for (bytes_view rest = bytes.first(taken); !rest.empty();) {
            const std::size_t size =
                chance.random_below(2) == 0 ? rest.size() : 1 + chance.random_below(rest.size());
            send([piece = detail::to_blob(rest.first(size))](socket& other) {
                other.inbox_.append(piece);
                other.deliver();
            });
            rest = rest.subspan(size);
        }
        return taken;
    }

    /// The other end has read `size` bytes.
    void widen_window(std::size_t size) {
        window_ += size;
        // Refilling each gap at once would split the pieces again and again, down to single bytes.
        if (closed_ || backlog_.empty() || window_ < window_size / 2) return;
        backlog_sent_ += transmit(backlog_.view().subspan(backlog_sent_));
        if (backlog() > 0) return;
        backlog_ = {};
        backlog_sent_ = 0;
        if (listener_) listener_->on_drained();
    }

    void deliver() {
        while (listener_ && !paused_ && !inbox_.empty()) {
            const std::span<std::byte> space = listener_->read_space();
            const std::size_t size = std::min(space.size(), inbox_.size());
            std::copy_n(inbox_.data(), size, space.data());
            inbox_.erase_front(size);
            send([size](socket& other) { other.widen_window(size); });
            listener_->on_read(size);
        }
        if (peer_closed_ && !paused_) end({});
    }

    void end(std::error_code cause) {
        stream_listener* const listener = listener_;
        if (!listener) return;
        close();
        listener->on_closed(cause);
    }

    detail::ref<loop> loop_;
    std::weak_ptr<socket> peer_;
    inet server_address_;
    std::list<std::function<void(socket&)>> held_up_;
    stream_listener* listener_ = nullptr;  ///< Null before `start` and once closed.
    detail::byte_buffer inbox_;
    detail::byte_buffer backlog_;
    std::size_t backlog_sent_ = 0;
    std::size_t window_ = window_size;
    instant last_arrival_;
    bool paused_ = false;
    bool closed_ = false;
    bool peer_closed_ = false;
};

class socket_stream final : public stream {
public:
    explicit socket_stream(std::shared_ptr<socket> end) noexcept : socket_{std::move(end)} {}
    ~socket_stream() override { socket_->close(); }

    void write(bytes_view bytes) override { socket_->write(bytes); }
    [[nodiscard]] std::size_t backlog() const noexcept override { return socket_->backlog(); }
    void start(stream_listener& listener) override { socket_->start(listener); }
    [[nodiscard]] std::uint16_t peer_port() const noexcept override { return socket_->client_port; }
    void pause_reading() noexcept override { socket_->pause_reading(); }
    void resume_reading() override { socket_->resume_reading(); }

private:
    std::shared_ptr<socket> socket_;
};

}  // namespace

class listening_socket final : public acceptor {
public:
    listening_socket(loop& owner, const endpoint& local, reactor::accept_handler on_accept)
        : loop_{&owner},
          local_{local},
          on_accept_{std::make_shared<reactor::accept_handler>(std::move(on_accept))} {
        if (!owner.world().listeners.emplace(local, this).second) {
            throw std::system_error{std::make_error_code(std::errc::address_in_use),
                                    "cannot listen on " + to_string(local)};
        }
    }
    ~listening_socket() override { loop_->world().listeners.erase(local_); }

    [[nodiscard]] endpoint local_endpoint() const override { return local_; }

    /// Completes the handshake at once, and hands the connection over on this socket's own loop.
    void admit(const std::shared_ptr<socket>& client) {
        const auto accepted = std::make_shared<socket>(*loop_, client->client_port);
        accepted->accept(client);
        loop_->at(loop_->now(), [accepted, handler = std::weak_ptr{on_accept_}] {
            auto opened = std::make_unique<socket_stream>(accepted);
            if (const auto still_listening = handler.lock()) (*still_listening)(std::move(opened));
        });
    }

private:
    detail::ref<loop> loop_;
    endpoint local_;
    std::shared_ptr<reactor::accept_handler> on_accept_;
};

void socket::connect(const endpoint& peer, stream_listener& listener) {
    listener_ = &listener;
    server_address_ = peer.address;
    loop_->at(loop_->world().arrival_time(), [self = shared_from_this(), peer] {
        self->receive([peer](socket& same) { same.reach(peer); });
    });
}

void socket::reach(const endpoint& peer) {
    if (closed_) return;
    const auto& listeners = loop_->world().listeners;
    const auto found = listeners.find(peer);
    if (found == listeners.end()) return end(std::make_error_code(std::errc::connection_refused));
    found->second->admit(shared_from_this());
}

std::unique_ptr<stream> open_stream(loop& owner, const endpoint& peer, std::uint16_t source_port,
                                    stream_listener& listener) {
    auto opening = std::make_shared<socket>(owner, source_port);
    opening->connect(peer, listener);
    return std::make_unique<socket_stream>(std::move(opening));
}

std::unique_ptr<acceptor> open_acceptor(loop& owner, endpoint local, reactor::accept_handler on_accept) {
    if (local.port == 0) {
        local.port = first_free_port;
        while (owner.world().listeners.contains(local)) ++local.port;
    }
    return std::make_unique<listening_socket>(owner, local, std::move(on_accept));
}

}  // namespace cql::io::sim
