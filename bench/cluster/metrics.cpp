// For callgrind to count what metrics take of a request:
//
//   bench-metrics COUNT        updates the counters as so many requests do, in `count_requests`
//   bench-metrics COUNT URL    makes so many point reads of a canned server, 1,024 at a time
#include <cstdlib>

#include "connection/node_record.hpp"
#include "point_reads.hpp"

namespace {

[[gnu::noinline]] void count_requests(long count, cql::detail::node_record& node,
                                      cql::detail::latency_counter& session) {
    for (; count > 0; --count) {
        node.count_attempt();
        node.count_end(std::chrono::nanoseconds{count}, nullptr);
        session.add(std::chrono::nanoseconds{2 * count});
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc == 3) {
        point_reads{argv[2]}.run(std::stol(argv[1]));
    } else if (argc == 2) {
        cql::detail::latency_counter session;
        count_requests(std::stol(argv[1]), *cql::detail::make_ref<cql::detail::node_record>(cql::uuid{}),
                       session);
    }
    return argc == 2 || argc == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception&) {
    return EXIT_FAILURE;
}
