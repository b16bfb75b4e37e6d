// How long the driver's loop is held up when a node joins 1,000 others of 256 tokens each.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <future>
#include <thread>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace {

using namespace std::chrono_literals;
using milliseconds = std::chrono::duration<double, std::milli>;

milliseconds cpu_time_of_thread() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

/// Runs in every turn of the loop, and so sees the longest. It takes the loop's own CPU time, because the
/// server shares the machine.
class turn_watch {
public:
    explicit turn_watch(const cql::session& db) : db_{db} { next_turn(); }

    milliseconds finish() {
        finishing_ = true;
        return longest_.get_future().get();
    }

private:
    void next_turn() {
        db_.capacity().then([this](const cql::expected<void>&) {
            const milliseconds now = cpu_time_of_thread();
            so_far_ = std::max(so_far_, now - last_.value_or(now));
            last_ = now;
            finishing_ ? longest_.set_value(so_far_) : next_turn();
        });
    }

    cql::session db_;
    std::optional<milliseconds> last_;
    milliseconds so_far_{};
    std::atomic<bool> finishing_ = false;
    std::promise<milliseconds> longest_;
};

}  // namespace

int main() try {
    const cql::testing::node_options large{.token_count = 256};
    cql::testing::cluster cluster{
        {.nodes = std::vector(1000, large),
         .init_script =
             "CREATE KEYSPACE ks WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};"
             "CREATE TABLE ks.t (k int PRIMARY KEY)"}};
    const cql::session db = cql::connect(cluster.config()).get();
    std::this_thread::sleep_for(1s);

    std::vector<double> longest_turns;
    milliseconds until_known{};
    int answered = 0;
    constexpr std::size_t changes = 5;
    for (std::size_t joined = 1; joined <= changes; ++joined) {
        turn_watch watch{db};
        const auto start = std::chrono::steady_clock::now();
        cluster.join(large);
        while (db.metadata().nodes().size() != 1000 + joined)
            db.execute("SELECT k FROM ks.t WHERE k = ?", ++answered).get();
        until_known += std::chrono::steady_clock::now() - start;
        db.execute("SELECT k FROM ks.t WHERE k = ?", 0).get();
        longest_turns.push_back(watch.finish().count());
    }
    std::ranges::sort(longest_turns);
    std::printf(
        "When a node joins that ring, the session knows after %.0f ms and answers %zu requests one by one "
        "meanwhile. "
        "The loop's longest turn is %.1f ms (the median of %zu changes; at worst %.1f).\n",
        until_known.count() / changes, answered / changes, longest_turns[changes / 2], changes,
        longest_turns.back());
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
