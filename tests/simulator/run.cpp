#include "simulator/run.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "simulator/bulk_work.hpp"
#include "simulator/faults.hpp"

namespace simulator {
namespace {

void play(stage& where, workload& load, auto& beside) {
    dice& chance = where.chance;
    faults harm{where, load};
    const std::size_t fault_odds = chance.one_of({2, 4, 10});
    for (std::size_t steps = chance.between(25, 45); steps > 0; --steps) {
        for (std::size_t burst = chance.between(1, 12); burst > 0; --burst) load.submit_one();
        beside.step();
        // About a round trip, so that the fault finds requests at every stage.
        if (!chance.one_in(5)) harm.advance(chance.up_to(400us));
        if (chance.one_in(fault_odds)) harm.make_one();
        harm.advance(chance.one_in(4) ? chance.any_while() : chance.up_to(2ms));
    }
    harm.end_all();
}

void settle(stage& where, workload& load) {
    // A scan's pages and retries, and another client's schema change, each have a timeout of their own.
    for (int waits = 0; waits < 20 && load.in_flight() != 0; ++waits) where.cluster.advance(15s);
    // A silent connection is found out, the longest reconnection delay passes, and then the cluster is read.
    const cql::detail::settings& settings = where.config.values();
    where.cluster.advance(settings.heartbeat_interval + 2 * settings.connect_timeout + 10s +
                          settings.timeout + settings.refresh_interval + 2s);
    where.expect_converged();

    load.expect_calm();
    for (int burst = 0; burst < 20; ++burst) load.submit_one();
    where.cluster.advance(1s);
    load.expect_right_effects();
}

}  // namespace

tally run(std::uint64_t seed, bool verbose) {
    auto log = std::make_shared<spdlog::logger>("cqlpp", std::make_shared<spdlog::sinks::stderr_sink_st>());
    log->set_level(verbose ? spdlog::level::debug : spdlog::level::off);
    // Every loop holds the log, and every request, future and socket holds its loop.
    const std::weak_ptr<spdlog::logger> held_by_all = log;

    tally results;
    {
        stage where{seed, std::move(log), results};
        workload load{where};
        try {
            // One or the other, to keep a run short.
            if (seed % 2 == 0) {
                bulk_writing writing{where};
                play(where, load, writing);
                writing.finish();
                settle(where, load);
                writing.expect_right_effects();
            } else {
                resumed_scan scan{where};
                play(where, load, scan);
                settle(where, load);
                scan.finish();
            }
        } catch (const cql::error& failure) {
            where.expect(false, "requests succeed once the faults are over", failure.what());
        }
        where.close_session(nanoseconds::max());
        where.cluster.advance(1min);
        where.expect(where.all_have_closed(), "every session closes");
    }
    if (!held_by_all.expired()) results.broken_promises.emplace_back("nothing leaks");
    return results;
}

}  // namespace simulator
