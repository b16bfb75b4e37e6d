#pragma once

#include <cstdint>

#include "simulator/tally.hpp"

namespace simulator {

/// One whole run. With `verbose`, the driver's log goes to standard error.
[[nodiscard]] tally run(std::uint64_t seed, bool verbose);

}  // namespace simulator
