// bench-shards WARM_UP COUNT URL: makes WARM_UP point reads of a canned server, in which it learns any
// tablets, and then five rounds of COUNT. It prints the median CPU time of a read in nanoseconds. Under
// callgrind with --instr-atstart=no, only those rounds are counted.
#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#endif

#include "point_reads.hpp"

int main(int argc, char** argv) try {
    if (argc != 4) return EXIT_FAILURE;
    point_reads reads{argv[3]};
    reads.run(std::stol(argv[1]));
#ifdef CALLGRIND_START_INSTRUMENTATION
    CALLGRIND_START_INSTRUMENTATION;
#endif
    const long count = std::stol(argv[2]);
    std::array<double, 5> rounds{};
    for (double& nanoseconds : rounds) {
        const std::clock_t start = std::clock();
        reads.run(count);
        nanoseconds =
            1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(count);
    }
#ifdef CALLGRIND_STOP_INSTRUMENTATION
    CALLGRIND_STOP_INSTRUMENTATION;
#endif
    std::ranges::sort(rounds);
    std::printf("%.0f\n", rounds[2]);
    return EXIT_SUCCESS;
} catch (const std::exception&) {
    return EXIT_FAILURE;
}
