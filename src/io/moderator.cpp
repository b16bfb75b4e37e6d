#include "io/moderator.hpp"

#include <utility>

namespace cql::io {

std::optional<instant> moderator::end_of_rest() noexcept {
    constexpr int rests_per_latency = 4;
    constexpr int least_gathered = 4;
    constexpr duration longest = std::chrono::microseconds{200};
    // Reading so much costs more than the wake-up did.
    constexpr std::size_t plenty_of_bytes = std::size_t{32} << 10;

    const traffic seen = std::exchange(seen_, {});
    const bool came_in_a_batch = 2 * seen.answers > in_flight_ || seen.bytes >= plenty_of_bytes;
    if (!is_crowded() || seen.answers == 0 || seen.bytes == 0 || came_in_a_batch) return std::nullopt;
    const duration period = std::min(seen.least_latency / rests_per_latency, longest);
    // By Little's law, `in_flight_` answers come in one latency.
    if (period * in_flight_ < seen.least_latency * least_gathered) return std::nullopt;
    return seen.first_read + period;
}

}  // namespace cql::io
