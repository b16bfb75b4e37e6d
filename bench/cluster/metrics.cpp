// For callgrind to count what metrics take of a request:
//
//   bench-metrics COUNT        updates the counters as so many requests do, in `count_requests`
//   bench-metrics COUNT URL    makes so many point reads of a canned server, 1,024 at a time
#include <cstdlib>
#include <latch>

#include <cql/cql.hpp>

#include "connection/node_record.hpp"

namespace {

constexpr int in_flight = 1024;

[[gnu::noinline]] void count_requests(long count, cql::detail::node_record& node,
                                      cql::detail::latency_counter& session) {
    for (; count > 0; --count) {
        node.count_attempt();
        node.count_end(std::chrono::nanoseconds{count}, nullptr);
        session.add(std::chrono::nanoseconds{2 * count});
    }
}

class reader {
public:
    reader(const char* url, long count) : db_{cql::connect(url).get()}, left_{count} {
        db_.capacity().then([this](const cql::expected<void>&) {
            for (int lane = 0; lane < in_flight; ++lane) read();
        });
        idle_.wait();
    }

private:
    void read() {
        if (left_-- <= 0) return idle_.count_down();
        db_.execute(select_.bind(std::int64_t{left_})).then([this](const cql::expected<cql::result>& answer) {
            if (!answer || answer->one<std::string_view>().empty()) std::abort();
            read();
        });
    }

    cql::session db_;
    cql::prepared select_ = db_.prepare("SELECT v FROM bench.kv WHERE k = ?").get();
    long left_;
    std::latch idle_{in_flight};
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc == 3) {
        const reader finished{argv[2], std::stol(argv[1])};
    } else if (argc == 2) {
        cql::detail::latency_counter session;
        count_requests(std::stol(argv[1]), *cql::detail::make_ref<cql::detail::node_record>(cql::uuid{}),
                       session);
    }
    return argc == 2 || argc == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception&) {
    return EXIT_FAILURE;
}
