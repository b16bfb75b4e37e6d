// Runs the driver and the reference cluster through seeded workloads and faults, in virtual time.
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "simulator/faults.hpp"
#include "simulator/run.hpp"

namespace {

using simulator::tally;

/// Fewer runs than this say little about averages.
constexpr std::uint64_t enough_to_judge = 100;
constexpr std::uint64_t replay_every = 50;

std::array<char, 64> crash_message{};

void name_seed_on_crash(std::uint64_t seed) {
    crash_message = {};
    fmt::format_to(crash_message.data(), "seed {} crashed\n", seed);
    for (const int fault : {SIGSEGV, SIGABRT}) {
        std::signal(fault, [](int) {
            std::ignore = write(STDERR_FILENO, crash_message.data(), std::strlen(crash_message.data()));
            _exit(EXIT_FAILURE);
        });
    }
}

void add(tally& all, const tally& one) {
    all.requests += one.requests;
    all.retries += one.retries;
    all.speculations += one.speculations;
    all.bulk_writes += one.bulk_writes;
    all.bulk_failures += one.bulk_failures;
    all.scans_killed_midway += one.scans_killed_midway;
    for (const auto& [name, count] : one.endings) all.endings[name] += count;
    for (const auto& [name, count] : one.faults) {
        all.faults[name].made += count.made;
        all.faults[name].hit_requests += count.hit_requests;
    }
}

/// Returns whether the runs were harsh enough to mean something.
bool report(tally& all, std::uint64_t seeds) {
    std::uint64_t faults = 0;
    bool each_hit = true;
    fmt::print("{:<22}{:>10}{:>14}\n", "fault", "made", "hit requests");
    for (const std::string_view name : simulator::faults::names()) {
        const simulator::fault_count& count = all.faults[std::string{name}];
        fmt::print("{:<22}{:>10}{:>14}\n", name, count.made, count.hit_requests);
        faults += count.made;
        each_hit = each_hit && count.hit_requests != 0;
    }
    fmt::print("\n{:<22}{:>10}\n", "ending", "requests");
    for (const auto& [name, count] : all.endings) fmt::print("{:<22}{:>10}\n", name, count);
    const auto average = [&](std::uint64_t total) {
        return static_cast<double>(total) / static_cast<double>(seeds);
    };
    fmt::print(
        "\n{} seeds passed, with {:.0f} requests, {:.1f} faults, {:.1f} retries and {:.1f} speculative "
        "attempts each\n",
        seeds, average(all.requests), average(faults), average(all.retries), average(all.speculations));
    fmt::print("and {:.0f} bulk writes, of which {:.1f} failed, and {:.1f} scans killed midway\n",
               average(all.bulk_writes), average(all.bulk_failures), average(all.scans_killed_midway));
    const bool bulk_was_tried = all.bulk_failures != 0 && 2 * all.bulk_failures < all.bulk_writes &&
                                average(all.scans_killed_midway) >= 0.5;
    return each_hit && bulk_was_tried && average(all.requests) >= 200 && average(faults) >= 3 &&
           2 * all.endings["success"] > all.requests;
}

int run_all(std::uint64_t first, std::uint64_t seeds, bool verbose) {
    tally all;
    for (std::uint64_t seed = first; seed - first < seeds; ++seed) {
        name_seed_on_crash(seed);
        tally one = simulator::run(seed, verbose);
        if (seed % replay_every == 0 && simulator::run(seed, false).digest != one.digest)
            one.broken_promises.emplace_back("a seed replays its run");
        for (const std::string& each : one.broken_promises) fmt::print("broken: {}\n", each);
        if (!one.broken_promises.empty()) {
            fmt::print("seed {0} failed; replay it with --first {0} --seeds 1 --verbose\n", seed);
            return EXIT_FAILURE;
        }
        add(all, one);
    }
    if (report(all, seeds) || seeds < enough_to_judge) return EXIT_SUCCESS;
    fmt::print("but they were too few, too gentle or too harsh to prove much\n");
    return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
    std::uint64_t first = 1;
    std::uint64_t seeds = 1000;
    bool verbose = false;
    CLI::App program{"Checks the driver's promises under seeded faults.", "simulator"};
    program.add_option("--first", first, "The first seed")->capture_default_str();
    program.add_option("--seeds", seeds, "How many to run")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    program.add_flag("--verbose", verbose, "Show the driver's log");
    CLI11_PARSE(program, argc, argv);
    return run_all(first, seeds, verbose);
}
