// Counts allocations by standing in front of glibc's allocator, for the whole process.
#include "allocations.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>

namespace {

// A counter per thread, because a locked increment would slow the drivers that allocate most.
// The count is exact as long as there are no more threads than counters.
struct alignas(64) counter {
    std::atomic<std::uint64_t> calls;
};
constinit std::array<counter, 64> counters{};
constinit std::atomic<std::size_t> threads = 0;

void count() {
    constinit thread_local std::atomic<std::uint64_t>* calls = nullptr;
    if (calls == nullptr) calls = &counters.at(threads++ % counters.size()).calls;
    calls->store(calls->load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

}  // namespace

std::uint64_t bench::allocation_count() {
    std::uint64_t total = 0;
    for (const counter& thread : counters) total += thread.calls.load(std::memory_order_relaxed);
    return total;
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming,*-parameter-name): glibc's names
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t items, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
    count();
    return __libc_malloc(size);
}

void* calloc(std::size_t items, std::size_t size) noexcept {
    count();
    return __libc_calloc(items, size);
}

void* realloc(void* block, std::size_t size) noexcept {
    count();
    return __libc_realloc(block, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    count();
    return __libc_memalign(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
    *block = aligned_alloc(alignment, size);
    return *block == nullptr ? ENOMEM : 0;
}

}  // extern "C"
// NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming,*-parameter-name)
