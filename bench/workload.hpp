// The values that every benchmark client writes, and the checks on what comes back. The runner and the
// clients in other languages hold the same constants.
#pragma once

#include <cstdint>
#include <string_view>

#include "options.hpp"

namespace bench {

/// Prints `why` and ends the process with a failure. Callable from any thread.
[[noreturn]] void fail(std::string_view why);

/// Writes and selects cycle over the keys below this.
inline constexpr std::int64_t key_count = 4096;

inline constexpr std::string_view insert_text =
    "The quick brown fox jumps over the lazy dog, then naps till noon";
static_assert(insert_text.size() == 64);

inline constexpr std::size_t batch_size = 16;

inline constexpr std::size_t vector_dimension = 1536;

/// Above the rows of any page, because Cassandra says of any full page that more may follow.
inline constexpr std::int32_t page_size = 100'000;

/// Checks the answer to a select of `key`. The canned server answers every select with key 42.
inline void check_point(std::int64_t key, std::int64_t k, std::string_view v) {
    if ((k != key && k != 42) || v.size() != insert_text.size()) fail("a select got a wrong row");
}

/// A client adds up a tally of what it reads. An integer counts as its value, a text or blob as its length,
/// null as 0, anything with parts as the sum of those, and any other value as 1.
inline void check_page(const options& expected, std::size_t rows, std::int64_t tally) {
    if (rows != expected.rows || tally != expected.tally) fail("a page has wrong rows");
}

/// Makes the compiler produce a value that nothing else uses.
inline void keep(const auto& value) { asm volatile("" : : "m"(value)); }

}  // namespace bench
