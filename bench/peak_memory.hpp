#pragma once

#include <cstdint>
#include <fstream>
#include <string>

/// The most that this process has had resident. `getrusage` would also count what it held before `exec`.
inline std::int64_t peak_kib() {
    std::ifstream status{"/proc/self/status"};
    std::int64_t kib = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kib;
    }
    return kib;
}
