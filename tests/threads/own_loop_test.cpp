// Sessions on the application's event loop, and futures as its operations.
#include <filesystem>
#include <future>
#include <thread>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <cql/asio.hpp>
#include <cql/cql.hpp>
#include <cql/testing.hpp>
#include <cql/uv.hpp>

#include "support/failures.hpp"

namespace asio = boost::asio;
using namespace std::chrono_literals;
using test::check_error;

namespace {

constexpr std::string_view any_query = "SELECT key FROM system.local";
constexpr std::string_view held_query = "SELECT key AS held FROM system.local";

struct holding_cluster : cql::testing::cluster {
    holding_cluster() { add_fault({{.text_contains = "AS held"}, cql::testing::hold{}}); }
};

std::ptrdiff_t thread_count() {
    return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

struct observations {
    std::string key;
    std::optional<cql::error> blocking;
    std::ptrdiff_t threads = 0;
    bool timer_won = false;
};

asio::awaitable<void> use_from_asio(cql::config config, observations& seen) {
    using namespace asio::experimental::awaitable_operators;
    auto connecting = cql::async(cql::connect(config), asio::use_awaitable);
    const cql::expected<cql::session> db = co_await std::move(connecting);
    auto pending = db->execute(any_query);
    seen.blocking = pending.try_get().error();
    const cql::expected<cql::result> answer = co_await cql::async(std::move(pending), asio::use_awaitable);
    seen.key = answer->one<std::string>();
    seen.threads = thread_count();

    asio::steady_timer soon{co_await asio::this_coro::executor, 1ms};
    const auto first = co_await (cql::async(db->execute(held_query), asio::use_awaitable) ||
                                 soon.async_wait(asio::use_awaitable));
    seen.timer_won = first.index() == 1;
}

cql::future<void> use_from_libuv(cql::config config, observations& seen) {
    const cql::session db = co_await cql::connect(config);
    const cql::result answer = co_await db.execute(any_query);
    seen.key = answer.one<std::string>();
    seen.threads = thread_count();
}

cql::future<std::thread::id> thread_after(cql::future<cql::result> pending) {
    co_await pending;
    co_return std::this_thread::get_id();
}

}  // namespace

TEST_CASE("on an io_context a session starts no thread, and run returns when it is gone") {
    const holding_cluster cluster;
    const std::ptrdiff_t threads = thread_count();
    asio::io_context context;
    observations seen;
    auto done = asio::co_spawn(
        context, use_from_asio(cluster.config().timeout(1h).runtime(cql::asio_runtime(context)), seen),
        asio::use_future);
    context.run();
    done.get();
    CHECK(seen.key == "local");
    CHECK(seen.threads <= threads);
    CHECK(seen.timer_won);
    check_error(seen.blocking.value(), cql::errc::would_deadlock);
}

TEST_CASE("on a libuv loop a session starts no thread, and leaves no handle") {
    const cql::testing::cluster cluster;
    const std::ptrdiff_t threads = thread_count();
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    observations seen;
    cql::future<void> done = use_from_libuv(cluster.config().runtime(cql::uv_runtime(loop)), seen);
    check_error(done.try_get().error(), cql::errc::would_deadlock);
    uv_run(&loop, UV_RUN_DEFAULT);
    done.get();
    CHECK(seen.key == "local");
    CHECK(seen.threads <= threads);
    CHECK(uv_loop_close(&loop) == 0);
}

TEST_CASE("an io_context that is destroyed closes its sessions, which may outlive it") {
    const holding_cluster cluster;
    std::optional<cql::session> db;
    cql::future<cql::result> held;
    cql::future<cql::session> unfinished;
    {
        asio::io_context context;
        const auto config = cluster.config().io_threads(2).runtime(cql::asio_runtime(context));
        auto connecting = cql::connect(config);
        while (!connecting.ready()) context.run_one();
        db = connecting.get();
        held = db->execute(held_query);
        context.poll();
        unfinished = cql::connect(config);
    }
    check_error(test::failure_of(std::move(held)), cql::errc::closed);
    check_error(test::failure_of(std::move(unfinished)), cql::errc::closed);
    check_error(test::failure_of(db->execute(any_query)), cql::errc::closed);
    db->close().get();
}

TEST_CASE("any completion token works, on the handler's executor and with its cancellation slot") {
    const holding_cluster cluster;
    const cql::session db = cql::connect(cluster.config().timeout(1h)).get();
    const std::ptrdiff_t threads = thread_count();
    CHECK(cql::async(db.execute(any_query), asio::use_future).get()->one<std::string>() == "local");
    CHECK(cql::async(db.execute("nonsense"), asio::deferred)(asio::use_future).get().error().code() ==
          cql::errc::syntax_error);
    std::promise<bool> plain;
    cql::async(db.capacity(),
               [&](const cql::expected<void>& outcome) { plain.set_value(outcome.has_value()); });
    CHECK(plain.get_future().get());
    CHECK(thread_count() <= threads);

    asio::io_context context;
    const auto strand = asio::make_strand(context);
    asio::cancellation_signal signal;
    std::optional<cql::error> ending;
    const auto on_end = [&](const cql::expected<cql::result>& outcome) {
        if (strand.running_in_this_thread()) ending = outcome.error();
    };
    cql::async(db.execute(held_query),
               asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(strand, on_end)));
    signal.emit(asio::cancellation_type::total);
    db.execute(any_query).get();
    context.poll();
    CHECK(!ending);
    signal.emit(asio::cancellation_type::terminal);
    context.run();
    check_error(ending.value(), cql::errc::cancelled);
    CHECK(!signal.slot().has_handler());

    asio::io_context::strand older_strand{context};
    bool ran_in_it = false;
    cql::async(db.capacity(), asio::bind_executor(older_strand, [&](const cql::expected<void>&) {
                   ran_in_it = older_strand.running_in_this_thread();
               }));
    context.restart();
    context.run();
    CHECK(ran_in_it);
}

TEST_CASE("a handler is destroyed with its context, and its future may complete later") {
    holding_cluster cluster;
    const cql::session db = cql::connect(cluster.config()).get();
    const auto captured = std::make_shared<int>();
    {
        asio::io_context context;
        cql::async(db.execute(held_query),
                   asio::bind_executor(asio::make_strand(context), [captured](const auto&) { ++*captured; }));
        db.execute(any_query).get();
    }
    CHECK(captured.use_count() == 1);
    cluster.release_held();
    db.close().get();
    CHECK(*captured == 0);
}

TEST_CASE("via moves a callback or coroutine to another executor, where it may block") {
    const holding_cluster cluster;
    const cql::session db = cql::connect(cluster.config()).get();
    asio::thread_pool pool{1};
    const std::thread::id worker =
        asio::post(pool, std::packaged_task{[] { return std::this_thread::get_id(); }}).get();

    std::promise<std::string> nested;
    db.execute(any_query).via(pool.get_executor()).then([&](const cql::expected<cql::result>&) {
        nested.set_value(db.execute(any_query).via(pool.get_executor()).get().one<std::string>());
    });
    CHECK(nested.get_future().get() == "local");

    const auto by_function = [&](std::function<void()> work) { asio::post(pool, std::move(work)); };
    CHECK((thread_after(db.execute(any_query).via(by_function)).get() == worker));
    auto finished = db.execute(any_query).via(by_function);
    REQUIRE(finished.wait_for(1min));
    const std::thread::id resumed_on = thread_after(std::move(finished)).get();
    CHECK((resumed_on == worker));

    auto held = db.execute(held_query).via(by_function);
    held.cancel();
    check_error(test::failure_of(std::move(held)), cql::errc::cancelled);
    db.close().get();
    pool.join();
}

TEST_CASE("via leaves the session's strand, also for the io_context that the session runs on") {
    const cql::testing::cluster cluster;
    asio::io_context context;
    auto connecting = cql::connect(cluster.config().runtime(cql::asio_runtime(context)));
    while (!connecting.ready()) context.run_one();
    const cql::session db = connecting.get();

    // Blocking on a future of another session is refused only inside a loop.
    const cql::session other = cql::connect(cluster.config()).get();
    bool could_block = false;
    std::optional<cql::error> refusal;
    db.execute(any_query).via(context.get_executor()).then([&](const cql::expected<cql::result>&) {
        could_block = other.execute(any_query).try_get().has_value();
        refusal = thread_after(db.execute(any_query).via(context.get_executor())).try_get().error();
        static_cast<void>(db.close());
    });
    context.run();
    CHECK(could_block);
    check_error(refusal.value(), cql::errc::would_deadlock);
}
