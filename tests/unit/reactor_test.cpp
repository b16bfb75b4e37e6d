// What every implementation of the reactor port must do, and then what only the simulator does.
#include <array>
#include <list>
#include <map>
#include <string>
#include <vector>

#include <cql/future.hpp>

#include "io/asio/asio_runtime.hpp"
#include "io/sim/simulator.hpp"
#include "support/catch.hpp"
#include "support/hosts.hpp"

using namespace cql;
using namespace std::chrono_literals;

namespace {

struct on_asio {
    static std::shared_ptr<io::runtime> make() { return io::make_asio_runtime(); }
};

struct on_shared_asio {
    static std::shared_ptr<io::runtime> make() { return test::asio_on_four_threads(); }
};

struct on_libuv {
    static std::shared_ptr<io::runtime> make() { return test::libuv_on_a_thread(); }
};

struct on_simulator {
    static std::shared_ptr<io::runtime> make() { return std::make_shared<io::simulator>(7); }
};

using strings = std::vector<std::string>;

const endpoint any_port{inet::parse("127.0.0.1").value(), 0};

/// One end of a stream, with all that it has heard.
struct peer final : io::stream_listener {
    explicit peer(std::function<void()> notify) : changed{std::move(notify)} {}

    void on_connected() override { note(connected); }
    void on_drained() override { note(drained); }
    std::span<std::byte> read_space() override { return space; }
    void on_read(std::size_t size) override {
        received += detail::as_text(std::span{space}.first(size));
        reads.push_back(size);
        if (std::exchange(pause_on_read, false)) stream->pause_reading();
        if (drop_on_read) stream.reset();
        changed();
    }
    void on_closed(std::error_code why) override {
        cause = why;
        note(closed);
    }
    void note(bool& happened) const {
        happened = true;
        changed();
    }
    void write(std::string_view text) const { stream->write(detail::as_bytes(text)); }

    std::function<void()> changed;
    std::array<std::byte, 4096> space{};
    std::string received;
    std::vector<std::size_t> reads;
    bool drop_on_read = false;
    bool pause_on_read = false;
    bool connected = false;
    bool drained = false;
    bool closed = false;
    std::error_code cause;
    std::unique_ptr<io::stream> stream;
};

/// A loop and what lives on it. Catch's assertions stay on the test's thread, which reads what the loop wrote
/// only after waiting for it.
class rig {
public:
    explicit rig(std::shared_ptr<io::runtime> host)
        : host_{std::move(host)}, loop_{host_->start_loop(detail::logger{})} {}
    rig(const rig&) = delete;
    rig& operator=(const rig&) = delete;
    ~rig() {
        run([this] {
            peers_.clear();
            timers_.clear();
            acceptor.reset();
            loop_->stop();
        });
    }

    [[nodiscard]] io::reactor& loop() const { return *loop_; }

    /// Runs `work` on the loop, and waits until `done`, which is asked there after every event.
    void run_until(const std::function<void()>& work, std::function<bool()> done) {
        future<void> finished = waiter_.emplace(loop_).get_future();
        loop_->post([&] {
            work();
            done_ = std::move(done);
            changed();
        });
        if (!finished.wait_for(30s)) FAIL("the loop never got there");
    }
    void run(const std::function<void()>& work) {
        run_until(work, [] { return true; });
    }

    /// These are for the loop.
    void note(std::string event) {
        log.push_back(std::move(event));
        changed();
    }
    io::timer& timer(const std::string& name) {
        return timers_.emplace_back([this, name] { note(name); });
    }
    peer& connect(const endpoint& to, std::uint16_t source_port = 0) {
        peer& client = add_peer();
        client.stream = loop_->connect(to, source_port, client);
        return client;
    }
    void listen(const endpoint& at) {
        acceptor = loop_->listen(at, [this](std::unique_ptr<io::stream> accepted) {
            server = &add_peer();
            server->stream = std::move(accepted);
            server->stream->start(*server);
            changed();
        });
    }

    /// Opens a connection, whose other end is `server`.
    peer& open() {
        peer* client = nullptr;
        run_until(
            [&] {
                listen(any_port);
                client = &connect(acceptor->local_endpoint());
            },
            [&] { return client->connected && server; });
        return *client;
    }

    strings log;
    std::unique_ptr<io::acceptor> acceptor;
    peer* server = nullptr;

private:
    peer& add_peer() {
        return peers_.emplace_back([this] { changed(); });
    }

    void changed() {
        if (!done_ || !done_()) return;
        done_ = nullptr;
        detail::promise<void>{std::move(*waiter_)}.set({});
    }

    std::shared_ptr<io::runtime> host_;
    detail::ref<io::reactor> loop_;
    std::optional<detail::promise<void>> waiter_;
    std::function<bool()> done_;
    std::list<peer> peers_;
    std::list<io::timer> timers_;
};

struct function_task final : detail::task {
    explicit function_task(std::function<void()> action) : work{std::move(action)} {}
    void run() noexcept override { work(); }
    std::function<void()> work;
};

std::string pattern(std::size_t size) {
    std::string text(size, '\0');
    for (std::size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
    return text;
}

}  // namespace

TEMPLATE_TEST_CASE("a turn runs its tasks in order, then its end", "[reactor]", on_asio, on_shared_asio,
                   on_libuv, on_simulator) {
    rig r{TestType::make()};
    function_task at_end{[&] { r.note("end"); }};
    bool was_current = false;
    r.run_until(
        [&] {
            was_current = detail::executor::current() == &r.loop();
            r.loop().post([&] { r.note("first"); });
            r.loop().post([&] { r.note("second"); });
            r.loop().at_turn_end(at_end);
            r.note("poster");
        },
        [&] { return r.log.size() == 4; });
    CHECK(r.log == strings{"poster", "end", "first", "second"});
    CHECK(was_current);
    CHECK(detail::executor::current() == nullptr);
}

TEMPLATE_TEST_CASE("deadlines fire in order, and never early", "[reactor]", on_asio, on_shared_asio, on_libuv,
                   on_simulator) {
    rig r{TestType::make()};
    io::instant start;
    r.run_until(
        [&] {
            start = r.loop().now();
            r.loop().schedule(r.timer("never"), io::duration::max());
            r.loop().schedule(r.timer("late"), start + 6ms);
            r.loop().schedule(r.timer("past"), start - 1s);
            io::timer& moved = r.timer("moved");
            r.loop().schedule(moved, start + 1ms);
            r.loop().schedule(moved, start + 4ms);
            r.loop().schedule(r.timer("soon"), start + 2ms);
            io::timer& cancelled = r.timer("cancelled");
            r.loop().schedule(cancelled, start + 3ms);
            cancelled.cancel();
        },
        [&] { return r.log.size() == 4; });
    CHECK(r.log == strings{"past", "soon", "moved", "late"});
    io::duration elapsed{};
    r.run([&] { elapsed = r.loop().now() - start; });
    CHECK(elapsed >= 6ms);
}

TEMPLATE_TEST_CASE("bytes arrive in order, both ways, before the close", "[reactor]", on_asio, on_shared_asio,
                   on_libuv, on_simulator) {
    rig r{TestType::make()};
    peer& client = r.open();
    r.run_until(
        [&] {
            client.write("one ");
            client.write("two");
        },
        [&] { return r.server->received.size() == 7; });
    CHECK(r.server->received == "one two");

    r.run_until(
        [&] {
            r.server->write("goodbye");
            r.server->stream.reset();
        },
        [&] { return client.closed; });
    CHECK(client.received == "goodbye");
    CHECK_FALSE(client.cause);
    CHECK_FALSE(r.server->closed);
}

TEMPLATE_TEST_CASE("a large write waits in the backlog and drains", "[reactor]", on_asio, on_shared_asio,
                   on_libuv, on_simulator) {
    rig r{TestType::make()};
    peer& client = r.open();
    const std::string sent = pattern(std::size_t{16} << 20);
    std::size_t backlog = 0;
    r.run_until(
        [&] {
            client.write(sent);
            client.write("tail");
            backlog = client.stream->backlog();
        },
        [&] { return client.drained && r.server->received.size() == sent.size() + 4; });
    CHECK(backlog > 4);
    const bool intact = r.server->received == sent + "tail";
    CHECK(intact);
    CHECK(r.server->reads.size() < sent.size() / 1000);
    r.run([&] { backlog = client.stream->backlog(); });
    CHECK(backlog == 0);
}

TEMPLATE_TEST_CASE("a paused stream backs up its peer, and loses nothing", "[reactor]", on_asio,
                   on_shared_asio, on_libuv, on_simulator) {
    rig r{TestType::make()};
    peer& client = r.open();
    const std::string sent = pattern(std::size_t{16} << 20);
    r.run_until(
        [&] {
            r.server->pause_on_read = true;
            client.write(sent);
        },
        [&] { return !r.server->reads.empty(); });
    // A deadline fires only after the sockets have been read again.
    r.run_until([&] { r.loop().schedule(r.timer("later"), 5ms); }, [&] { return !r.log.empty(); });
    CHECK(r.server->reads.size() == 1);
    CHECK_FALSE(client.drained);

    r.run_until([&] { r.server->stream->resume_reading(); },
                [&] { return client.drained && r.server->received.size() == sent.size(); });
    const bool intact = r.server->received == sent;
    CHECK(intact);
}

TEMPLATE_TEST_CASE("a listener may destroy its stream, and hears no more", "[reactor]", on_asio,
                   on_shared_asio, on_libuv, on_simulator) {
    rig r{TestType::make()};
    peer& client = r.open();
    r.run_until(
        [&] {
            r.server->drop_on_read = true;
            client.write(pattern(20'000));
        },
        [&] { return client.closed; });
    CHECK(r.server->reads.size() == 1);
    CHECK_FALSE(r.server->closed);
}

TEMPLATE_TEST_CASE("a port is taken while its acceptor lives", "[reactor]", on_asio, on_shared_asio, on_libuv,
                   on_simulator) {
    rig r{TestType::make()};
    endpoint bound;
    std::error_code second_bind;
    peer* client = nullptr;
    r.run_until(
        [&] {
            r.listen(any_port);
            bound = r.acceptor->local_endpoint();
            try {
                r.listen(bound);
            } catch (const std::system_error& failure) {
                second_bind = failure.code();
            }
            r.acceptor.reset();
            client = &r.connect(bound);
        },
        [&] { return client->closed; });
    CHECK(bound.port != 0);
    CHECK(second_bind == std::errc::address_in_use);
    CHECK(client->cause == std::errc::connection_refused);
    CHECK_FALSE(client->connected);

    r.run_until(
        [&] {
            r.listen(bound);
            client = &r.connect(bound);
        },
        [&] { return client->connected; });
}

TEMPLATE_TEST_CASE("a connection comes from the source port that was asked for", "[reactor]", on_asio,
                   on_shared_asio, on_libuv, on_simulator) {
    rig r{TestType::make()};
    endpoint bound;
    r.run([&] {
        r.listen(any_port);
        bound = r.acceptor->local_endpoint();
    });
    const auto try_from = [&](std::uint16_t source_port) {
        peer* client = nullptr;
        r.run_until([&] { client = &r.connect(bound, source_port); },
                    [&] { return client->closed || (client->connected && r.server); });
        return client;
    };
    if constexpr (!std::is_same_v<TestType, on_simulator>)
        CHECK(try_from(bound.port)->cause == std::errc::address_in_use);

    // Another program may have some of them.
    std::uint16_t source_port = 61'000;
    while (!try_from(source_port)->connected) REQUIRE(++source_port < 61'500);
    std::uint16_t seen = 0;
    r.run([&] { seen = r.server->stream->peer_port(); });
    CHECK(seen == source_port);
}

TEMPLATE_TEST_CASE("offloaded work runs outside the loop, and its sequel on it", "[reactor]", on_asio,
                   on_shared_asio, on_libuv) {
    std::vector<bool> was_on_loop;
    {
        rig r{TestType::make()};
        const auto note = [&] { was_on_loop.push_back(detail::executor::current() != nullptr); };
        r.run_until([&] { r.loop().offload(note, [&] { note(), r.note("done"); }); },
                    [&] { return !r.log.empty(); });
    }
    CHECK(was_on_loop == std::vector{false, true});
}

TEMPLATE_TEST_CASE("names resolve later, never inside the call", "[reactor]", on_asio, on_shared_asio,
                   on_libuv, on_simulator) {
    rig r{TestType::make()};
    r.run_until(
        [&] {
            r.loop().resolve("127.0.0.9", [&](expected<std::vector<inet>> found) {
                r.note(found ? to_string(found->front()) : found.error().what());
            });
            r.note("asked");
        },
        [&] { return r.log.size() == 2; });
    CHECK(r.log == strings{"asked", "127.0.0.9"});
}

TEMPLATE_TEST_CASE("a stopping loop finishes its tasks and takes no more", "[reactor]", on_asio,
                   on_shared_asio, on_libuv, on_simulator) {
    const auto host = TestType::make();
    const auto loop = host->start_loop(detail::logger{});
    const auto log = std::make_shared<detail::promise<strings>>(loop);
    future<strings> stopped = log->get_future();
    strings events;
    loop->post([&, log] {
        loop->post([&] { events.emplace_back("task"); });
        loop->stop([&, log] {
            events.emplace_back("last");
            log->set(events);
        });
    });
    CHECK(stopped.get() == strings{"task", "last"});
    CHECK_FALSE(loop->post([] {}));
}

TEST_CASE("the seed decides how bytes are split and delayed", "[simulator]") {
    const auto run = [](std::uint64_t seed) {
        const auto simulator = std::make_shared<io::simulator>(seed);
        rig r{simulator};
        peer& client = r.open();
        r.run_until([&] { client.write(pattern(300'000)); },
                    [&] { return r.server->received.size() == 300'000; });
        return std::pair{r.server->reads, simulator->now().time_since_epoch().count()};
    };
    CHECK(run(1) == run(1));
    CHECK(run(1).first != run(2).first);
    CHECK(run(1).second != run(2).second);
}

TEST_CASE("virtual time passes only when asked, on both clocks", "[simulator]") {
    const auto simulator = std::make_shared<io::simulator>(1);
    rig r{simulator};
    const auto wall_start = r.loop().wall_time();
    r.run([&] { r.loop().schedule(r.timer("due"), 24h); });
    simulator->advance(24h - 1ns);
    CHECK(r.log.empty());
    simulator->advance(1ns);
    CHECK(r.log == strings{"due"});

    detail::promise<void> late{&r.loop()};
    CHECK_FALSE(late.get_future().wait_for(3h));
    CHECK(r.loop().wall_time() - wall_start == 27h);
    late.set({});
}

TEST_CASE("a wait that cannot end throws", "[simulator]") {
    rig r{std::make_shared<io::simulator>(1)};
    detail::promise<void> stalled{&r.loop()};
    future<void> hopeless = stalled.get_future();
    CHECK_THROWS_WITH(hopeless.get(), contains("nothing is left to happen"));

    io::timer heartbeat{[&] { r.loop().schedule(heartbeat, 30s); }};
    r.run([&] { r.loop().schedule(heartbeat, 30s); });
    CHECK_THROWS_WITH(hopeless.get(), contains("an hour of virtual time"));

    stalled.set({});
    CHECK(hopeless.try_get().has_value());
}

TEST_CASE("the simulator resolves the hosts that it was given", "[simulator]") {
    const auto simulator = std::make_shared<io::simulator>(1);
    simulator->set_host("db", {any_port.address, inet::parse("::1").value()});
    rig r{simulator};
    std::map<std::string, expected<std::vector<inet>>> found;
    r.run([&] {
        for (const std::string host : {"db", "other"}) {
            r.loop().resolve(host,
                             [&, host](expected<std::vector<inet>> result) { found.emplace(host, result); });
        }
    });
    simulator->advance(1s);
    CHECK(found.at("db")->size() == 2);
    CHECK(found.at("other").error().code() == errc::unknown_host);
}

TEST_CASE("a loop outlives its simulator, and is still run to its end", "[simulator]") {
    const auto loop = io::simulator{1}.start_loop(detail::logger{});
    detail::promise<int> answer{loop};
    future<int> later = answer.get_future();
    loop->post([&] { answer.set(42); });
    CHECK(later.get() == 42);

    bool stopped = false;
    loop->post([&] { loop->stop([&] { stopped = true; }); });
    {
        const io::simulator next{2};
    }
    CHECK(stopped);
}
