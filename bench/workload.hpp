// The work that every benchmark client does, and the checks on what comes back.
// rust/src/workload.rs, rust/src/rows.rs and the runner (cases.py, tables.py) hold the same values.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bench {

/// Prints `why` and ends the process with a failure. Callable from any thread.
[[noreturn]] void fail(std::string_view why);

/// Those from `scan` on read a page. `lz4` is `scan` with compression, and the rest each read one family of
/// types.
enum class workload : std::uint8_t {
    insert,
    batch,
    select,
    scan,
    lz4,
    numbers,
    strings,
    times,
    ids,
    decimals,
    collections,
    records,
    vectors
};

struct workload_details {
    std::string_view name;
    std::string_view cql;
    std::int64_t page_rows = 0;
};

/// In the order of the enum.
inline constexpr auto workloads = std::to_array<workload_details>({
    {"insert", "INSERT INTO bench.kv (k, v) VALUES (?, ?)"},
    {"batch", "INSERT INTO bench.kv (k, v) VALUES (?, ?)"},
    {"select", "SELECT k, v FROM bench.kv WHERE k = ?"},
    {"scan", "SELECT id, ts, score, flag, name, tag FROM bench.wide WHERE p = ?", 5000},
    {"lz4", "SELECT id, ts, score, flag, name, tag FROM bench.wide WHERE p = ?", 5000},
    {"numbers", "SELECT id, a, b, c, d, e FROM bench.numbers WHERE p = ?", 2000},
    {"strings", "SELECT id, a, b, c FROM bench.strings WHERE p = ?", 2000},
    {"times", "SELECT id, a, b, c, d FROM bench.times WHERE p = ?", 2000},
    {"ids", "SELECT id, a, b, c, d FROM bench.ids WHERE p = ?", 2000},
    {"decimals", "SELECT id, a, b FROM bench.decimals WHERE p = ?", 2000},
    {"collections", "SELECT id, a, b, c FROM bench.collections WHERE p = ?", 2000},
    {"records", "SELECT id, a, b FROM bench.records WHERE p = ?", 2000},
    {"vectors", "SELECT id, a FROM bench.vectors WHERE p = ?", 50},
});

constexpr const workload_details& details_of(workload work) {
    return workloads.at(static_cast<std::size_t>(work));
}
constexpr bool is_write(workload work) { return work < workload::select; }
constexpr bool reads_page(workload work) { return work >= workload::scan; }

/// Writes and selects cycle over the keys below this; a page is always that of partition 0.
inline constexpr std::int64_t key_count = 4096;

/// What an insert binds to `v`.
inline constexpr std::string_view insert_text =
    "The quick brown fox jumps over the lazy dog, then naps till noon";
static_assert(insert_text.size() == 64);

/// The inserts in an unlogged batch, which all have its key.
inline constexpr std::size_t batch_size = 16;

inline constexpr std::size_t vector_dimension = 1536;

/// Above any `page_rows`, because Cassandra says of any full page that more may follow.
inline constexpr std::int32_t page_size = 10'000;

/// Checks the answer to a select of `key`. The canned server answers every select with key 42.
inline void check_point(std::int64_t key, std::int64_t k, std::string_view v) {
    if ((k != key && k != 42) || v.size() != insert_text.size()) fail("a select got a wrong row");
}

/// Makes the compiler produce a value that nothing else uses.
inline void keep(const auto& value) { asm volatile("" : : "m"(value)); }

/// Checks a page: call `row` for each row in order, then `end`.
class page_check {
public:
    /// `is_right` is what the client found of the other columns.
    void row(std::int64_t id, bool is_right) {
        if (id != next_id_++ || !is_right) fail("a page has a wrong row");
    }

    void end(workload work) const {
        if (next_id_ != details_of(work).page_rows) fail("a page has a wrong number of rows");
    }

private:
    std::int64_t next_id_ = 0;
};

}  // namespace bench
