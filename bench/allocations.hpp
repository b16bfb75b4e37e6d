#pragma once

#include <cstdint>

namespace bench {

/// How often all threads together have called malloc or one of its relatives. `new` calls malloc.
std::uint64_t allocation_count();

}  // namespace bench
