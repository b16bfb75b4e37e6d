// The work that every benchmark client does, and the checks on what comes back.
// rust/src/workload.rs and the runner (cases.py, servers.py) hold the same values.
#pragma once

#include <cstdint>
#include <string_view>

namespace bench {

/// Prints `why` and ends the process with a failure. Callable from any thread.
[[noreturn]] void fail(std::string_view why);

enum class workload : std::uint8_t { insert, select, scan };

constexpr std::string_view cql_of(workload work) {
    if (work == workload::insert) return "INSERT INTO bench.kv (k, v) VALUES (?, ?)";
    if (work == workload::select) return "SELECT k, v FROM bench.kv WHERE k = ?";
    return "SELECT id, ts, score, flag, name, tag FROM bench.wide WHERE p = ?";
}

/// Inserts and selects cycle over the keys below this; a scan always reads partition 0.
inline constexpr std::int64_t key_count = 4096;

/// What an insert binds to `v`.
inline constexpr std::string_view insert_text =
    "The quick brown fox jumps over the lazy dog, then naps till noon";
static_assert(insert_text.size() == 64);

inline constexpr std::int64_t scan_rows = 5000;

/// Above `scan_rows`, because Cassandra says of any full page that more may follow.
inline constexpr std::int32_t scan_page_size = 10'000;

/// Checks the answer to a select of `key`. The canned server answers every select with key 42.
inline void check_point(std::int64_t key, std::int64_t k, std::string_view v) {
    if ((k != key && k != 42) || v.size() != insert_text.size()) fail("a select got a wrong row");
}

/// Checks the page of a scan: call `row` for each row in order, then `end`.
class page_check {
public:
    /// `Row` has all six columns, among them `id` and `name`. The compiler has to decode them all.
    template <class Row>
    void row(const Row& columns) {
        if (columns.id != next_id_++ || columns.name.size() != 24) fail("a scan got a wrong row");
        asm volatile("" : : "m"(columns));
    }

    void end() const {
        if (next_id_ != scan_rows) fail("a scan got a wrong number of rows");
    }

private:
    std::int64_t next_id_ = 0;
};

}  // namespace bench
