#include <algorithm>
#include <atomic>

#include <pthread.h>

#include <cql/uuid.hpp>

namespace cql {
namespace {

std::atomic<std::int64_t> last_tick{0};
std::atomic<std::uint64_t> drawn_identity{0};

/// What tells this process's UUIDs from those that another made at the same time.
std::uint64_t identity() {
    [[maybe_unused]] static const int forgets_in_child =
        pthread_atfork(nullptr, nullptr, [] { drawn_identity = 0; });
    if (const std::uint64_t known = drawn_identity.load(std::memory_order_relaxed)) return known;

    constexpr std::uint64_t multicast_bit = std::uint64_t{1} << 40;  // No network card's address has it.
    const auto drawn = detail::load_big_endian<std::uint64_t>(&uuid::random().bytes[8]) | multicast_bit;
    std::uint64_t first = 0;
    return drawn_identity.compare_exchange_strong(first, drawn) ? drawn : first;
}

}  // namespace

uuid uuid::now() {
    const auto clock = std::chrono::floor<ticks>(std::chrono::system_clock::now().time_since_epoch()).count();
    std::int64_t last = last_tick.load(std::memory_order_relaxed);
    std::int64_t mine = 0;
    do {
        mine = std::max(clock, last + 1);
    } while (!last_tick.compare_exchange_weak(last, mine, std::memory_order_relaxed));
    return from_time(std::chrono::sys_time<ticks>{ticks{mine}}, identity());
}

}  // namespace cql
