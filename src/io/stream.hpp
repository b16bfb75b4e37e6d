#pragma once

#include <algorithm>
#include <span>
#include <system_error>

#include <cql/detail/bytes.hpp>
#include <cql/error.hpp>
#include <cql/inet.hpp>

namespace cql::io {

/// Hears what happens to a stream. Calls come from the loop, never from inside a call to the stream or the
/// reactor, and each may destroy the stream.
class stream_listener {
public:
    /// An outgoing stream is open.
    virtual void on_connected() {}
    /// Where the next bytes go. It must not be empty, and must stay valid until `on_read` or the stream's
    /// end.
    virtual std::span<std::byte> read_space() = 0;
    /// `size` bytes, at least one, were put at the start of the last `read_space()`.
    virtual void on_read(std::size_t size) = 0;
    /// `backlog()` was above zero and is zero again.
    virtual void on_drained() {}
    /// The last call: connecting, reading or writing failed. No error means that the peer closed the stream.
    /// Bytes that arrived before a close are delivered first.
    virtual void on_closed(std::error_code cause) = 0;
    /// Comes instead of `on_closed` when TLS is what failed.
    virtual void on_failed(const error& cause) { on_closed(cause.code()); }

protected:
    ~stream_listener() = default;
};

/// One TCP connection. Destroying it closes it, drops its backlog and ends all calls to its listener.
class stream {
public:
    virtual ~stream() = default;

    /// Sends `bytes`, copying what the network does not take at once. Only after `on_connected` or `start`.
    /// A failure is reported later, to `on_closed`.
    virtual void write(bytes_view bytes) = 0;
    /// The same for the first of `bytes`, so that little is copied. Returns how many, which is at least one.
    /// There must be no backlog.
    virtual std::size_t write_part(bytes_view bytes) {
        bytes = bytes.first(std::min(bytes.size(), std::size_t{256} << 10));
        write(bytes);
        return bytes.size();
    }
    /// How many written bytes the network has not taken yet.
    [[nodiscard]] virtual std::size_t backlog() const noexcept = 0;

    /// Begins reading from an accepted stream.
    virtual void start(stream_listener& listener) = 0;
    /// The source port of a stream that a reactor has accepted; 0 if it is not known.
    [[nodiscard]] virtual std::uint16_t peer_port() const noexcept { return 0; }

    /// Leaves what arrives with the network, so that the peer's writes back up. Only from `on_read`. Until
    /// `resume_reading`, the listener hears of no bytes and no close.
    virtual void pause_reading() noexcept = 0;
    /// Only while reading is paused, and not from the `on_read` that paused it.
    virtual void resume_reading() = 0;
};

/// A listening socket. Destroying it stops listening and frees the port.
class acceptor {
public:
    virtual ~acceptor() = default;

    /// With the port that was chosen, if port 0 was asked for.
    [[nodiscard]] virtual endpoint local_endpoint() const = 0;
};

}  // namespace cql::io
