// What sessions leave behind in their process.
#include <algorithm>
#include <filesystem>
#include <future>

#include <sys/wait.h>
#include <unistd.h>

#include <cql/asio.hpp>
#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/failures.hpp"

using namespace std::chrono_literals;

namespace {

constexpr std::string_view local_query = "SELECT key FROM system.local";

std::ptrdiff_t entries(const char* folder) {
    return std::distance(std::filesystem::directory_iterator{folder}, {});
}

/// The exit status of a forked child that runs `body`.
int in_child(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child == 0) _exit(body() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

}  // namespace

TEST_CASE("sockets and threads return to their level, however often a session opens and closes") {
    cql::testing::cluster cluster;
    cluster.add_fault({{.text_contains = "AS never"}, cql::testing::drop_reply{}});
    const auto open_and_close = [&](int round) {
        // A slow server may still be working off the last round's thousand requests.
        const cql::session db =
            cql::connect(cluster.config().schema_keyspaces({}).connect_timeout(1min)).get();
        std::vector<cql::future<cql::result>> pending(round % 100 == 0 ? 1000 : 4);
        for (std::size_t i = 0; i < pending.size(); ++i)
            pending[i] = db.execute(i % 2 == 0 ? local_query : "SELECT key AS never FROM system.local");
        db.close(0s).get();
        db.close().get();
        CHECK(std::ranges::all_of(pending, &cql::future<cql::result>::ready));
        cql::when_all(pending).get();
    };
    const auto level = [&] {
        // A fork waits for the threads that are ending, and the cluster's next call for its own sockets.
        in_child([] { return true; });
        cluster.stop(0);
        cluster.start(0);
        return std::pair{entries("/proc/self/fd"), entries("/proc/self/task")};
    };
    open_and_close(0);
    const auto before = level();
    for (int round = 0; round < 1000; ++round) open_and_close(round);
    const auto after = level();
    CHECK(after.first == before.first);
    CHECK(after.second <= before.second + 1);  // The system lists a joined thread for a moment longer.
}

// ThreadSanitizer lets no child of a threaded process start a thread.
TEST_CASE("after a fork, parent and child each connect anew by name", "[fork]") {
    const cql::testing::cluster cluster;
    const auto config =
        cluster.config().contact_points({"localhost:" + std::to_string(cluster.endpoint(0).port)});
    const auto connects = [&] {
        const auto db = cql::connect(config).try_get();
        return db && db->execute(local_query).try_get() && db->close().try_get();
    };
    for (int round = 0; round < 10; ++round) {
        REQUIRE(connects());
        CHECK(in_child(connects) == 0);
    }
}

TEST_CASE("a child that destroys its copy of an io_context leaves the parent's session alone", "[fork]") {
    cql::testing::cluster cluster;
    std::optional<boost::asio::io_context> context{std::in_place};
    const auto finish = [&](auto pending) {
        while (!pending.ready()) context->run_one();
        return pending.get();
    };
    const cql::session db =
        finish(cql::connect(cluster.config().io_threads(2).runtime(cql::asio_runtime(*context))));
    cluster.record_requests();
    CHECK(in_child([&] { return context.reset(), true; }) == 0);
    for (int loop = 0; loop < 2; ++loop) CHECK(finish(db.execute(local_query)).info().attempts == 1);
    CHECK(cluster.take_requests().size() == 2);
}

TEST_CASE("a callback may close its session, and wait for nothing") {
    const cql::testing::cluster cluster;
    std::promise<cql::error> refusal;
    std::promise<void> closed;
    std::optional db{cql::connect(cluster.config()).get()};
    db->execute(local_query).then([&, own = *db](const cql::expected<cql::result>&) {
        auto closing = own.close();
        refusal.set_value(closing.try_get().error());
        closing.then([&](const cql::expected<void>&) { closed.set_value(); });
    });
    db.reset();
    test::check_error(refusal.get_future().get(), cql::errc::would_deadlock);
    closed.get_future().get();
}

TEST_CASE("a node is reached over IPv6") {
    std::optional<cql::testing::cluster> cluster;
    try {
        cluster.emplace(cql::testing::cluster_options{.nodes = {{.address = cql::inet::parse("::1")}, {}}});
    } catch (const std::system_error& failure) {
        WARN("left out, because this machine has no IPv6 loopback: " << failure.what());
        return;
    }
    const cql::session db = cql::connect(cluster->connection_string()).get();
    for (const cql::node& each : db.metadata().nodes())
        CHECK(db.execute(cql::statement{local_query}.route_to(each)).get().info().coordinator ==
              each.endpoint);
    CHECK_THAT(cluster->connection_string(), contains("[::1]"));
}
