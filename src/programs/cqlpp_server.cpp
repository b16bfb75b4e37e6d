// The reference server as a program, for a driver in any language.
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/select.h>
#include <unistd.h>

#include "base/text.hpp"
#include "io/asio/asio_runtime.hpp"
#include "programs/commands.hpp"
#include "testing/hosted_cluster.hpp"

namespace {

constexpr std::size_t max_nodes = 1000;

/// The nodes for each `NAME:N` of --dc.
std::vector<cql::testing::node_options> nodes_of(const std::vector<std::string>& datacenters) {
    std::vector<cql::testing::node_options> nodes;
    for (const std::string& each : datacenters) {
        const std::size_t colon = each.rfind(':');
        const auto count = cql::detail::parse_integer<std::size_t>(each.substr(colon + 1)).value_or(0);
        if (colon == 0 || colon == std::string::npos || count == 0 || count > max_nodes - nodes.size()) {
            throw std::invalid_argument{fmt::format(
                "--dc takes NAME:N, such as eu:3, with up to {} nodes in all; got '{}'", max_nodes, each)};
        }
        nodes.insert(nodes.end(), count, {.datacenter = each.substr(0, colon)});
    }
    return nodes;
}

std::string read_file(const std::string& path) {
    const std::ifstream file{path, std::ios::binary};
    if (!file) throw std::system_error{errno, std::generic_category(), "cannot read " + path};
    return (std::ostringstream{} << file.rdbuf()).str();
}

/// Waits for standard input if `wants_input`, with the signals of `awake` unblocked. Gives nothing at its
/// end, or after a signal.
std::string next_input(bool wants_input, const sigset_t& awake) {
    fd_set readable;
    FD_ZERO(&readable);
    if (wants_input) FD_SET(STDIN_FILENO, &readable);
    if (pselect(STDIN_FILENO + 1, &readable, nullptr, nullptr, nullptr, &awake) < 0) return {};
    std::array<char, 512> buffer{};
    const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

void say(std::string_view line) {
    fmt::print("{}\n", line);
    std::fflush(stdout);
}

/// Serves until SIGTERM or SIGINT or, if it `takes_commands`, until those end.
void serve(const cql::testing::cluster_options& options, cql::server::benchmark_options benchmark,
           bool takes_commands) {
    // Blocked before the loop's thread exists, so that a signal can only be taken in `next_input`.
    sigset_t endings;
    sigset_t awake;
    sigemptyset(&endings);
    sigemptyset(&awake);
    for (const int ending : {SIGTERM, SIGINT}) sigaddset(&endings, ending);
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    for (const int ending : {SIGTERM, SIGINT}) std::signal(ending, [](int) {});

    cql::testing::hosted_cluster cluster{*cql::io::make_asio_runtime(), options, benchmark};
    say("ready " + cluster.connection_string());
    std::string line;
    for (std::string input; !(input = next_input(takes_commands, awake)).empty();) {
        for (const char next : input) {
            line += next;
            if (next != '\n') continue;
            say(cluster.call([&](cql::server::cluster& nodes) { return cql::programs::obey(nodes, line); }));
            line.clear();
        }
    }
    if (options.shards != 0) say(cluster.call(cql::programs::routing_line));
}

}  // namespace

int main(int argc, char** argv) {
    std::size_t nodes = 1;
    std::vector<std::string> datacenters;
    std::string init_file;
    bool takes_commands = false;
    std::uint16_t port = 9042;
    int max_protocol = 5;
    cql::tls_options tls;
    cql::credentials login;
    bool sni_proxy = false;
    std::size_t shards = 0;
    bool tablets = false;
    std::size_t tablets_per_table = 16;
    cql::server::benchmark_options benchmark;

    CLI::App program{"An in-memory Cassandra cluster for tests, on loopback only.", "cqlpp-server"};
    auto* const nodes_option =
        program.add_option("--nodes", nodes, "Nodes, on 127.0.0.1, 127.0.0.2 and so on");
    nodes_option->check(CLI::Range(std::size_t{1}, max_nodes))->capture_default_str();
    auto* const dc_option =
        program.add_option("--dc", datacenters, "A datacenter with so many nodes; repeat it for more");
    dc_option->type_name("NAME:N")->allow_extra_args(false)->excludes(nodes_option);
    program.add_option("--init", init_file, "A file of CQL to run first")->check(CLI::ExistingFile);
    program.add_flag("--commands", takes_commands,
                     "Obey lines such as 'stop 2' on standard input, and end with it");
    program.add_option("--port", port, "The port of every node; 0 takes a free one")->capture_default_str();
    program.add_option("--max-protocol", max_protocol, "The highest protocol version to accept")
        ->check(CLI::Range(3, 5))
        ->capture_default_str();
    auto* const certificate_option =
        program
            .add_option("--tls-cert", tls.certificate.path, "Speak only TLS, with this certificate in PEM")
            ->check(CLI::ExistingFile);
    program.add_option("--tls-key", tls.key.path, "Its key, unless that is in the same file")
        ->check(CLI::ExistingFile)
        ->needs(certificate_option);
    program.add_option("--tls-ca", tls.ca.path, "Demand a client certificate from this authority")
        ->check(CLI::ExistingFile)
        ->needs(certificate_option);
    program
        .add_flag("--sni-proxy", sni_proxy, "Put the nodes behind one proxy, with host ids as server names")
        ->needs(certificate_option);
    auto* const user_option = program.add_option("--user", login.user, "Demand a login as this user");
    user_option->needs(
        program.add_option("--password", login.password, "And with this password")->needs(user_option));
    auto* const shards_option =
        program.add_option("--shards", shards, "Play ScyllaDB, with so many shards on each node");
    shards_option->check(CLI::Range(1, int{cql::protocol::shard_layout::max_count}));
    auto* const tablets_option =
        program.add_flag("--tablets", tablets, "Place tables by tablets")->needs(shards_option);
    program.add_option("--tablets-per-table", tablets_per_table, "How many a new table has")
        ->check(CLI::Range(std::size_t{1}, cql::server::tablet_list::max_size))
        ->capture_default_str()
        ->needs(tablets_option);
    program
        .add_flag("--canned", benchmark.canned, "For benchmarks: one node with ready-made answers on bench.*")
        ->excludes(nodes_option, dc_option);
    program.add_option("--answers-per-write", benchmark.answers_per_write,
                       "Write after this many answers, instead of once for each read");
    CLI11_PARSE(program, argc, argv);

    try {
        serve({.nodes = datacenters.empty() ? std::vector<cql::testing::node_options>(nodes)
                                            : nodes_of(datacenters),
               .max_protocol = static_cast<cql::protocol_version>(max_protocol),
               .port = port,
               .init_script = init_file.empty() ? "" : read_file(init_file),
               .tls = *certificate_option ? std::optional{tls} : std::nullopt,
               .login = *user_option ? std::optional{login} : std::nullopt,
               .sni_proxy = sni_proxy,
               .shards = shards,
               .tablets_per_table = tablets ? tablets_per_table : 0},
              benchmark, takes_commands);
        return EXIT_SUCCESS;
    } catch (const cql::error& failure) {
        // The options are checked above, so only a file is left to be wrong. A TLS file's error names it.
        fmt::print(stderr, "cqlpp-server: {}{}\n",
                   failure.code() == cql::errc::bad_config ? "" : init_file + ": ",
                   failure.server() ? failure.server()->message : failure.what());
        return EXIT_FAILURE;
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
