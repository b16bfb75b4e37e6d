// Measures a server, not the client.
//
//   bench-reference                             the time from nothing to a session on three reference nodes
//   bench-reference URL PID ROWS WARM_UP SECONDS   the CPU time that process PID spends on a point write and
//   read
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <latch>
#include <random>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace {

namespace chrono = std::chrono;
using seconds = chrono::duration<double>;

constexpr int in_flight = 256;

/// Prints the median and the slowest, in milliseconds.
void measure_start() {
    std::vector<double> times(21);
    for (double& time : times) {
        const auto start = chrono::steady_clock::now();
        const cql::testing::cluster cluster{3};
        const cql::session session = cql::connect(cluster.config()).get();
        time = seconds{chrono::steady_clock::now() - start}.count() * 1e3;
        session.close().get();
    }
    std::ranges::sort(times);
    std::printf("%.1f %.1f\n", times[times.size() / 2], times.back());
}

seconds cpu_time(pid_t process) {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        throw std::runtime_error{"cannot read the server's CPU time"};
    }
    return chrono::seconds{used.tv_sec} + chrono::nanoseconds{used.tv_nsec};
}

/// Keeps requests in flight for as long as `next` gives them.
class load {
public:
    using source = std::function<std::optional<cql::statement>()>;

    /// Returns how many were answered. Each must have `rows` rows.
    static std::int64_t run(const cql::session& session, source next, std::size_t rows) {
        load running{session, std::move(next), rows};
        // Started from a callback, so that only the session's loop calls `next`.
        session.execute("SELECT key FROM system.local").then([&](const cql::expected<cql::result>&) {
            for (int lane = 0; lane < in_flight; ++lane) running.go_on();
        });
        running.idle_.wait();
        if (running.failed_) throw std::runtime_error{"a request failed, or found the wrong number of rows"};
        return running.answered_;
    }

private:
    load(const cql::session& session, source next, std::size_t rows)
        : session_{session}, next_{std::move(next)}, rows_{rows} {}

    void go_on() {
        std::optional<cql::statement> request = failed_ ? std::nullopt : next_();
        if (!request) return idle_.count_down();
        session_.execute(std::move(*request)).then([this](const cql::expected<cql::result>& answer) {
            failed_ = failed_ || !answer || answer->size() != rows_;
            ++answered_;
            go_on();
        });
    }

    cql::session session_;
    source next_;
    std::size_t rows_;
    std::int64_t answered_ = 0;
    bool failed_ = false;
    std::latch idle_{in_flight};
};

/// Prints the microseconds for a write, and for a read, of a random row.
void measure_operations(const std::string& url, pid_t server, std::int64_t rows, seconds warm_up,
                        seconds length) {
    const cql::session session = cql::connect(cql::config{url}.timeout(chrono::minutes{1})).get();
    session
        .execute(
            "CREATE KEYSPACE points WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
        .get();
    session.execute("CREATE TABLE points.kv (k bigint PRIMARY KEY, v text)").get();
    const cql::prepared write = session.prepare("INSERT INTO points.kv (k, v) VALUES (?, ?)").get();
    const cql::prepared read = session.prepare("SELECT k, v FROM points.kv WHERE k = ?").get();
    const std::string text(64, 'v');

    std::int64_t filled = 0;
    load::run(
        session, [&] { return filled < rows ? std::optional{write.bind(filled++, text)} : std::nullopt; }, 0);

    std::mt19937_64 chance{1};
    const auto run_for = [&](seconds time, bool reads) {
        const auto end = chrono::steady_clock::now() + time;
        const auto next = [&]() -> std::optional<cql::statement> {
            if (chrono::steady_clock::now() >= end) return std::nullopt;
            const auto key = static_cast<std::int64_t>(chance() % static_cast<std::uint64_t>(rows));
            return reads ? read.bind(key) : write.bind(key, text);
        };
        const seconds before = cpu_time(server);
        const auto answered = static_cast<double>(load::run(session, next, reads ? 1 : 0));
        return (cpu_time(server) - before).count() * 1e6 / answered;
    };
    for (const bool reads : {false, true}) run_for(warm_up, reads);
    const double for_write = run_for(length, false);
    std::printf("%.2f %.2f\n", for_write, run_for(length, true));
    session.close().get();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc == 1) {
            measure_start();
        } else if (argc == 6) {
            measure_operations(argv[1], std::stoi(argv[2]), std::stoll(argv[3]), seconds{std::stod(argv[4])},
                               seconds{std::stod(argv[5])});
        } else {
            throw std::invalid_argument{"usage: bench-reference [URL PID ROWS WARM_UP SECONDS]"};
        }
        return EXIT_SUCCESS;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "bench-reference: %s\n", failure.what());
        return EXIT_FAILURE;
    }
}
