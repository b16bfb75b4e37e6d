// All of Asio is in this one file, because it is slow to compile.
#include "io/asio/asio_runtime.hpp"

#include <mutex>
#include <random>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include "io/threads.hpp"

namespace cql::io {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using asio_error = boost::system::error_code;
// Naming the executor's type spares each operation a polymorphic one.
using context_executor = asio::io_context::executor_type;
using tcp_socket = asio::basic_stream_socket<tcp, context_executor>;

tcp::endpoint to_asio(const endpoint& where) {
    return {asio::ip::make_address(to_string(where.address)), where.port};
}

inet from_asio(const asio::ip::address& address) {
    const auto convert = [](const auto& raw) { return *inet::from_bytes(std::as_bytes(std::span{raw})); };
    return address.is_v4() ? convert(address.to_v4().to_bytes()) : convert(address.to_v6().to_bytes());
}

/// A completion handler whose operation lives in a recycled block.
template <class Function>
struct recycling : Function {
    using allocator_type = detail::block_allocator<void>;
    [[nodiscard]] allocator_type get_allocator() const noexcept { return {}; }
};
template <class Function>
recycling(Function) -> recycling<Function>;

/// How many reads on this loop's thread have filled their buffer, and so may have left bytes behind.
thread_local std::uint64_t full_reads = 0;

/// A socket with its pending operations, which keep it alive after its `stream` is gone.
class channel final : public detail::ref_counted {
public:
    explicit channel(tcp_socket socket) : socket_{std::move(socket)} {}

    void connect(const endpoint& peer, stream_listener& listener) {
        listener_ = &listener;
        socket_.async_connect(to_asio(peer), [self = share()](asio_error failure) {
            if (failure) return self->end(failure);
            if (!self->listener_) return;
            self->tune();
            self->listener_->on_connected();
            self->read();
        });
    }

    void start(stream_listener& listener) {
        listener_ = &listener;
        tune();
        resume_reading();
    }

    void pause_reading() noexcept { paused_ = true; }

    void resume_reading() {
        paused_ = false;
        asio::post(socket_.get_executor(), [self = share()] { self->read(); });
    }

    void write(bytes_view bytes) {
        if (write_failed_) return;
        if (backlog() > 0) return waiting_.append(bytes);
        asio_error ignored;  // The asynchronous write meets the same failure.
        const std::size_t sent = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), ignored);
        if (sent == bytes.size()) return;
        sending_.append(bytes.subspan(sent));
        send_backlog();
    }

    [[nodiscard]] std::size_t backlog() const noexcept { return sending_.size() - sent_ + waiting_.size(); }

    void close() noexcept {
        listener_ = nullptr;
        asio_error ignored;
        // Without the shutdown, a forked child's copy of the descriptor would keep the connection open.
        std::ignore = socket_.shutdown(tcp::socket::shutdown_both, ignored);
        std::ignore = socket_.close(ignored);
    }

private:
    detail::ref<channel> share() noexcept { return this; }

    void tune() noexcept {
        asio_error ignored;  // A socket that refuses these is broken, and its first read says so.
        std::ignore = socket_.set_option(tcp::no_delay{true}, ignored);
        std::ignore = socket_.non_blocking(true, ignored);
        ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    }

    void read() {
        if (!listener_ || paused_) return;
        const std::span<std::byte> space = listener_->read_space();
        socket_.async_read_some(
            asio::buffer(space.data(), space.size()),
            recycling{[self = share(), room = space.size()](asio_error failure, std::size_t size) {
                if (failure) return self->end(failure);
                if (size == room) ++full_reads;
                if (self->listener_) self->listener_->on_read(size);
                self->read();
            }});
    }

    void send_backlog() {
        socket_.async_write_some(asio::buffer(sending_.data() + sent_, sending_.size() - sent_),
                                 recycling{[self = share()](asio_error failure, std::size_t size) {
                                     if (self->listener_) self->on_sent(failure, size);
                                 }});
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
    explicit asio_stream(tcp_socket socket) : channel_{detail::make_ref<channel>(std::move(socket))} {}
    ~asio_stream() override { channel_->close(); }

    void connect(const endpoint& peer, stream_listener& listener) { channel_->connect(peer, listener); }
    void start(stream_listener& listener) override { channel_->start(listener); }
    void pause_reading() noexcept override { channel_->pause_reading(); }
    void resume_reading() override { channel_->resume_reading(); }
    void write(bytes_view bytes) override { channel_->write(bytes); }
    [[nodiscard]] std::size_t backlog() const noexcept override { return channel_->backlog(); }

private:
    detail::ref<channel> channel_;
};

class asio_acceptor final : public acceptor {
public:
    asio_acceptor(asio::io_context& context, const endpoint& local, reactor::accept_handler on_accept)
        : state_{std::make_shared<state>(context, std::move(on_accept))} {
        const tcp::endpoint address = to_asio(local);
        auto& socket = state_->socket;
        asio_error failure;
        if (socket.open(address.protocol(), failure) ||
            socket.set_option(tcp::acceptor::reuse_address{true}, failure) || socket.bind(address, failure) ||
            socket.listen(tcp::acceptor::max_listen_connections, failure)) {
            throw std::system_error{failure.value(), std::system_category(),
                                    "cannot listen on " + to_string(local)};
        }
        ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
        accept(state_);
    }

    ~asio_acceptor() override {
        asio_error ignored;
        std::ignore = state_->socket.close(ignored);
    }

    [[nodiscard]] endpoint local_endpoint() const override {
        const tcp::endpoint bound = state_->socket.local_endpoint();
        return {from_asio(bound.address()), bound.port()};
    }

private:
    struct state {
        state(asio::io_context& context, reactor::accept_handler handler)
            : socket{context}, on_accept{std::move(handler)} {}

        asio::basic_socket_acceptor<tcp, context_executor> socket;
        reactor::accept_handler on_accept;
    };

    static void accept(const std::shared_ptr<state>& self) {
        self->socket.async_accept([self](asio_error failure, tcp_socket peer) {
            if (!failure && self->socket.is_open())
                self->on_accept(std::make_unique<asio_stream>(std::move(peer)));
            if (self->socket.is_open()) accept(self);
        });
    }

    std::shared_ptr<state> state_;
};

class asio_reactor final : public reactor {
public:
    explicit asio_reactor(detail::logger log) : reactor{std::move(log)} {}

    void start() {
        const std::lock_guard lock{engine_mutex_};
        thread_ = start_thread([self = detail::ref<asio_reactor>{this}] { self->run(); });
    }

    void expect_stop() noexcept override {
        if (!lost_in_fork() && !stop_expected_.exchange(true)) expect_thread_end();
    }

    [[nodiscard]] bool lost_in_fork() const noexcept override { return fork_depth() != born_at_depth_; }
    [[nodiscard]] instant now() const noexcept override { return std::chrono::steady_clock::now(); }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept override {
        return std::chrono::system_clock::now();
    }
    std::uint64_t random_seed() override {
        std::random_device source;
        return std::uniform_int_distribution<std::uint64_t>{}(source);
    }

    std::unique_ptr<stream> connect(const endpoint& peer, stream_listener& listener) override {
        auto opening = std::make_unique<asio_stream>(tcp_socket{engine_->context});
        opening->connect(peer, listener);
        return opening;
    }

    std::unique_ptr<acceptor> listen(const endpoint& local, accept_handler on_accept) override {
        return std::make_unique<asio_acceptor>(engine_->context, local, std::move(on_accept));
    }

    void resolve(const std::string& host, resolve_handler done) override {
        engine_->resolver.async_resolve(
            host, "", tcp::resolver::flags{},
            [host, done = std::move(done)](asio_error failure, const tcp::resolver::results_type& found) {
                std::vector<inet> addresses;
                for (const auto& entry : found) addresses.push_back(from_asio(entry.endpoint().address()));
                if (!addresses.empty()) return done(std::move(addresses));
                done(error{errc::unknown_host,
                           fmt::format("cannot resolve \"{}\": {}", host, failure.message())});
            });
    }

private:
    /// Enough to empty a socket's buffer, while a peer that never pauses cannot hold deadlines up.
    static constexpr int max_extra_polls = 32;

    /// What holds descriptors. It goes when the loop ends, however long futures keep the reactor.
    struct engine {
        asio::io_context context{1};
        asio::executor_work_guard<context_executor> keep_running{context.get_executor()};
        asio::steady_timer alarm{context};
        tcp::resolver resolver{context};
    };

    void run() {
        const activation on_loop{*this};
        engine_->context.run();

        std::unique_lock lock{engine_mutex_};
        std::unique_ptr<engine> finished = std::move(engine_);
        lock.unlock();
        finished.reset();
        end_thread(std::move(thread_));
    }

    void run_elsewhere(std::function<void()> work, std::function<void()> done) override {
        // The loop fills it in before it can run what the thread posts.
        const auto helper = std::make_shared<std::thread>();
        const auto job = std::make_shared<std::function<void()>>(std::move(work));
        try {
            *helper = start_thread([this, helper, job, done] {
                std::exchange(*job, nullptr)();
                post([helper, done] {
                    helper->join();
                    done();
                });
            });
        } catch (const std::system_error&) {
            (*job)();
            post(std::move(done));
        }
    }

    void wake() noexcept override {
        // Another thread must not find the engine half destroyed.
        std::unique_lock lock{engine_mutex_, std::defer_lock};
        if (current() != this) lock.lock();
        if (engine_) asio::post(engine_->context, recycling{[this] { run_turn(); }});
    }

    void set_alarm(instant due) noexcept override {
        engine_->alarm.expires_at(due);
        await_alarm(++alarm_setting_, max_extra_polls);
    }

    /// Asio completes a wait only from its poll of the sockets, behind the reads that the poll found. If one
    /// of those may have left bytes behind, it waits for another poll.
    void await_alarm(std::uint64_t setting, int extra_polls) {
        engine_->alarm.async_wait(recycling{[this, setting, extra_polls, before = full_reads](asio_error) {
            if (setting != alarm_setting_) return;
            full_reads != before&& extra_polls > 0 ? await_alarm(setting, extra_polls - 1) : on_alarm();
        }});
    }

    void shut_down() noexcept override { engine_->context.stop(); }

    const unsigned born_at_depth_ = fork_depth();
    std::atomic<bool> stop_expected_{false};
    std::thread thread_;
    std::mutex engine_mutex_;
    std::unique_ptr<engine> engine_ = std::make_unique<engine>();
    std::uint64_t alarm_setting_ = 0;
};

class asio_runtime final : public runtime {
public:
    detail::ref<reactor> start_loop(detail::logger log) override {
        watch_process();
        auto loop = detail::make_ref<asio_reactor>(std::move(log));
        loop->start();
        return loop;
    }
};

}  // namespace

std::shared_ptr<runtime> make_asio_runtime() { return std::make_shared<asio_runtime>(); }

}  // namespace cql::io
