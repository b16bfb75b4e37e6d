#pragma once

#include <array>
#include <deque>
#include <map>

#include <cql/bulk.hpp>

#include "simulator/stage.hpp"

namespace simulator {

/// Bulk writers that a consumer keeps replacing, and what they promise about watermarks and failures.
class bulk_writing {
public:
    explicit bulk_writing(stage& where) noexcept : stage_{where} {}

    void step();
    /// Once the faults are over.
    void finish();
    /// Once nothing is on its way to a node.
    void expect_right_effects();

private:
    enum class kind : std::uint8_t { mark, append, overwrite };

    /// Its place in its run is its tag, and its row unless it is an overwrite.
    struct write {
        kind is;
        int partition;
    };

    struct run {
        cql::bulk_writer writer;
        std::vector<write> writes;
        cql::future<void> room;
        cql::bulk_tag watermark = -1;
        std::map<cql::bulk_tag, cql::outcome> failures;
    };

    void start_run();
    void add(run& current);
    void follow_watermark(run& current);
    void expect_stored_by_now(const run& current, cql::bulk_tag tag);

    stage& stage_;
    std::deque<run> runs_;
};

/// A scan of `fixed` that is killed again and again, and resumed from the checkpoint that it last saved.
class resumed_scan {
public:
    explicit resumed_scan(stage& where) noexcept : stage_{where} {}

    void step();
    /// Once the faults are over: resumes it a last time, and checks that no row was missed.
    void finish();

private:
    using scanner = cql::scanner<int>;

    [[nodiscard]] cql::future<scanner> open();
    void take_page();
    void kill();

    stage& stage_;
    cql::future<scanner> opening_;
    std::optional<scanner> scanner_;
    cql::future<std::optional<cql::scan_page<int>>> next_;
    std::vector<cql::scan_page<int>> in_hand_;
    cql::scan_checkpoint saved_;
    std::array<bool, fixed_rows> finished_with_{};
};

}  // namespace simulator
