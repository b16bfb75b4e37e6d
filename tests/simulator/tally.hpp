#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace simulator {

struct fault_count {
    std::uint64_t made = 0;
    std::uint64_t hit_requests = 0;
};

/// What happened in one run, or in many.
struct tally {
    std::uint64_t requests = 0;
    std::map<std::string, std::uint64_t> endings;
    std::map<std::string, fault_count> faults;
    std::uint64_t retries = 0;
    std::uint64_t speculations = 0;
    std::uint64_t bulk_writes = 0;
    std::uint64_t bulk_failures = 0;
    std::uint64_t scans_killed_midway = 0;
    /// Of how and when each request ended: equal in two runs of one seed.
    std::uint64_t digest = 0;
    std::vector<std::string> broken_promises;
};

}  // namespace simulator
