#include "simulator/bulk_work.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace simulator {
namespace {

constexpr int overwritten_row = -1;

cql::session at_consistency_one(const cql::session& db) {
    return db.with(cql::options{}.consistency(cql::consistency::one));
}

}  // namespace

void bulk_writing::start_run() {
    dice& chance = stage_.chance;
    const cql::bulk_options options{
        .max_concurrency = chance.one_of<std::size_t>({1, 3, 4096}),
        .rows_per_second = chance.one_in(4) ? std::optional{2000.0} : std::nullopt,
        .rows_per_batch = chance.one_of<std::size_t>({1, 4}),
        .retry_for = chance.one_of<nanoseconds>({0s, 300ms, 1min})};
    runs_.push_back({cql::bulk_writer{*stage_.db, options}});
}

void bulk_writing::step() {
    // A failure stops the watermark for good, so a consumer starts over.
    if (runs_.empty() || runs_.back().writer.progress().failed != 0) start_run();
    run& current = runs_.back();
    follow_watermark(current);
    if (!stage_.chance.one_in(4)) return;
    for (std::size_t burst = stage_.chance.between(1, 10); burst > 0; --burst) {
        if (!current.room.valid() || current.room.ready()) add(current);
    }
}

void bulk_writing::add(run& current) {
    dice& chance = stage_.chance;
    const auto own = static_cast<int>(current.writes.size());
    const auto [is, partition] = current.writes.emplace_back(
        write{chance.one_of({kind::mark, kind::mark, kind::append, kind::overwrite}),
              static_cast<int>(2 * runs_.size() + chance.below(2))});
    const cql::statement query =
        is == kind::append ? cql::statement{"UPDATE bulk SET marks = marks + ? WHERE p = ? AND c = ?",
                                            std::vector{own}, partition, own}
                           : cql::statement{"UPDATE bulk SET v = ? WHERE p = ? AND c = ?", own, partition,
                                            is == kind::mark ? own : overwritten_row}
                                 .idempotent();
    current.room = current.writer.add(query, own);
    ++stage_.results.bulk_writes;
}

void bulk_writing::follow_watermark(run& current) {
    const cql::bulk_tag now = current.writer.watermark().value_or(-1);
    stage_.expect(now >= current.watermark, "a watermark never goes back");
    if (now > current.watermark) {
        const auto passed = static_cast<std::size_t>(now - current.watermark);
        expect_stored_by_now(current, now - static_cast<cql::bulk_tag>(stage_.chance.below(passed)));
    }
    current.watermark = now;
}

void bulk_writing::expect_stored_by_now(const run& current, cql::bulk_tag tag) {
    const auto [is, partition] = current.writes[tag];
    const int row = is == kind::overwrite ? overwritten_row : static_cast<int>(tag);
    const cql::bulk_tag least = is == kind::append ? -1 : tag;
    stage_.db->execute("SELECT v FROM bulk WHERE p = ? AND c = ?", partition, row)
        .then([&where = stage_, least](const cql::expected<cql::result>& found) {
            where.expect(
                !found || (found->size() == 1 && found->one<std::optional<int>>().value_or(-1) >= least),
                "a write is stored when the watermark passes it");
        });
}

void bulk_writing::finish() {
    for (run& each : runs_) {
        for (const cql::bulk_failure& failure : each.writer.flush().get()) {
            stage_.expect(each.failures.emplace(failure.tag, failure.outcome).second, "a write fails once");
            ++stage_.results.bulk_failures;
        }
        follow_watermark(each);
        const auto stored = each.failures.empty() ? std::ssize(each.writes) : each.failures.begin()->first;
        stage_.expect(each.watermark == stored - 1, "a watermark ends just before the first failure");
    }
}

void bulk_writing::expect_right_effects() {
    std::map<std::pair<int, int>, std::pair<int, std::size_t>> rows;
    for (const auto& [p, c, v, marks] :
         at_consistency_one(*stage_.db)
             .query<std::tuple<int, int, std::optional<int>, std::vector<int>>>(
                 "SELECT p, c, v, marks FROM bulk"))
        rows[{p, c}] = {v.value_or(-1), marks.size()};

    for (const run& each : runs_) {
        for (int own = 0; own < std::ssize(each.writes); ++own) {
            const auto [is, partition] = each.writes[own];
            const auto row =
                rows.try_emplace({partition, is == kind::overwrite ? overwritten_row : own}, -1, 0);
            const auto [value, marks] = row.first->second;
            if (value > own) continue;  // A later overwrite has won.
            const std::size_t times = is == kind::append ? marks : value == own ? 1 : 0;
            const std::string detail =
                fmt::format("write {} to {} was applied {} times", own, partition, times);
            const auto failure = each.failures.find(own);
            stage_.expect(times <= 1, "no bulk write is doubled", detail);
            stage_.expect(own > each.watermark || times != 0, "a watermark passes only what is stored",
                          detail);
            stage_.expect(failure != each.failures.end() || times != 0, "a bulk write is stored or reported",
                          detail);
            stage_.expect(
                failure == each.failures.end() || failure->second == cql::outcome::unknown || times == 0,
                "not_executed is true of a bulk write", detail);
        }
    }
}

cql::future<resumed_scan::scanner> resumed_scan::open() {
    dice& chance = stage_.chance;
    return scanner::open(at_consistency_one(*stage_.db), "ks", "fixed",
                         {.columns = {"k"},
                          .resume_from = cql::scan_checkpoint{saved_.text()},
                          .concurrency = chance.between(1, 2),
                          .page_size = static_cast<std::int32_t>(chance.between(1, 3)),
                          .retry_for = chance.one_of<nanoseconds>({0s, 5s})});
}

void resumed_scan::step() {
    dice& chance = stage_.chance;
    if (!scanner_) {
        if (!opening_.valid()) opening_ = open();
        if (!opening_.ready()) return;
        cql::expected<scanner> opened = opening_.try_get();
        if (!opened) {
            return stage_.expect(opened.error().code() != cql::errc::bad_checkpoint, "a checkpoint is taken",
                                 opened.error().what());
        }
        scanner_ = *std::move(opened);
    }
    take_page();
    // In any order, and some never.
    std::erase_if(in_hand_, [&](const cql::scan_page<int>& page) {
        if (chance.one_in(2)) return false;
        for (const int key : page) finished_with_.at(key) = true;
        page.done();
        return true;
    });
    if (!chance.one_in(3)) saved_ = scanner_->checkpoint();
    if (chance.one_in(10)) kill();
}

void resumed_scan::take_page() {
    for (;;) {
        if (!next_.valid()) next_ = scanner_->next_page();
        if (!next_.ready()) return;
        auto arrived = next_.try_get();
        if (!arrived || !*arrived) return;
        in_hand_.push_back(**std::move(arrived));
    }
}

void resumed_scan::kill() {
    const cql::scan_progress so_far = saved_.progress();
    if (scanner_ && so_far.rows != 0 && !so_far.finished) ++stage_.results.scans_killed_midway;
    if (next_.valid()) next_.cancel();
    next_ = {};
    in_hand_.clear();
    scanner_.reset();
}

void resumed_scan::finish() {
    kill();
    scanner last = open().get();
    last.for_each([this](int key) { finished_with_.at(key) = true; }).get();
    stage_.expect(std::ranges::count(finished_with_, true) == fixed_rows, "a resumed scan misses no row");
    stage_.expect(last.progress().finished && last.progress().rows == fixed_rows,
                  "a resumed scan counts each row once");
}

}  // namespace simulator
