// A session on the program's own libuv loop, beside a timer. It takes a connection string, or starts a
// cluster.
#include <iostream>
#include <optional>

#include <cql/cql.hpp>
#include <cql/testing.hpp>
#include <cql/uv.hpp>

namespace {

/// Asks for the cluster's time on each of three ticks.
class clock_watcher {
public:
    clock_watcher(uv_loop_t& loop, const cql::session& db) : db_{db} {
        uv_timer_init(&loop, &timer_);
        timer_.data = this;
        uv_timer_start(
            &timer_, [](uv_timer_t* fired) { static_cast<clock_watcher*>(fired->data)->tick(); }, 0, 100);
    }

private:
    void tick() {
        // The callback runs on this same thread, so it needs no lock.
        db_.execute("SELECT now() FROM system.local")
            .then([tick = ++ticks_](const cql::expected<cql::result>& answer) {
                std::cout << "tick " << tick << ": "
                          << (answer ? to_string(answer->one<cql::uuid>()) : answer.error().what()) << '\n';
            });
        if (ticks_ < 3) return;
        uv_close(reinterpret_cast<uv_handle_t*>(&timer_), nullptr);
        db_.close().then([](const cql::expected<void>&) { std::cout << "session closed\n"; });
    }

    cql::session db_;
    uv_timer_t timer_{};
    int ticks_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
    std::optional<cql::testing::cluster> embedded;
    cql::config config = argc > 1 ? cql::config{argv[1]} : embedded.emplace().config();

    uv_loop_t loop;
    uv_loop_init(&loop);
    std::optional<clock_watcher> watcher;
    cql::connect(config.runtime(cql::uv_runtime(loop))).then([&](const cql::expected<cql::session>& db) {
        if (db) watcher.emplace(loop, *db);
        if (!db) std::cerr << db.error() << '\n';
    });
    uv_run(&loop, UV_RUN_DEFAULT);  // Returns once the session has closed.
    if (uv_loop_close(&loop) == 0) std::cout << "loop closed\n";
    return watcher ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
