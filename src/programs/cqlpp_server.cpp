// The reference server as a program, for a driver in any language.
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "io/asio/asio_runtime.hpp"
#include "testing/hosted_cluster.hpp"

namespace {

/// Serves until SIGTERM or SIGINT.
void serve(const cql::testing::cluster_options& options, cql::server::benchmark_options benchmark) {
    // Blocked before the loop's thread exists, so that a signal can only be taken here.
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);

    cql::testing::hosted_cluster cluster{*cql::io::make_asio_runtime(), options, benchmark};
    fmt::print("ready {}\n", cluster.connection_string());
    std::fflush(stdout);
    int received = 0;
    sigwait(&endings, &received);
}

}  // namespace

int main(int argc, char** argv) {
    std::size_t nodes = 1;
    std::uint16_t port = 9042;
    int max_protocol = 5;
    cql::server::benchmark_options benchmark;

    CLI::App program{"An in-memory Cassandra cluster for tests, on loopback only.", "cqlpp-server"};
    auto* const nodes_option =
        program.add_option("--nodes", nodes, "Nodes, on 127.0.0.1, 127.0.0.2 and so on");
    nodes_option->check(CLI::Range(1, 1000))->capture_default_str();
    program.add_option("--port", port, "The port of every node; 0 takes a free one")->capture_default_str();
    program.add_option("--max-protocol", max_protocol, "The highest protocol version to accept")
        ->check(CLI::Range(3, 5))
        ->capture_default_str();
    program
        .add_flag("--canned", benchmark.canned, "For benchmarks: one node with ready-made answers on bench.*")
        ->excludes(nodes_option);
    program.add_option("--answers-per-write", benchmark.answers_per_write,
                       "Write after this many answers, instead of once for each read");
    CLI11_PARSE(program, argc, argv);

    try {
        serve({.nodes = std::vector<cql::testing::node_options>(nodes),
               .max_protocol = static_cast<cql::protocol_version>(max_protocol),
               .port = port},
              benchmark);
        return EXIT_SUCCESS;
    } catch (const std::exception& failure) {
        const auto* const from_system = dynamic_cast<const std::system_error*>(&failure);
        const bool taken = from_system && from_system->code() == std::errc::address_in_use;
        fmt::print(stderr, "cqlpp-server: {}{}\n", failure.what(),
                   taken
                       ? ". Stop what is using the port, or choose another with --port (0 takes a free one)."
                       : "");
        return EXIT_FAILURE;
    }
}
