#include <cql/bulk/writer.hpp>

#include "data/bulk/bulk_core.hpp"

namespace cql {

bulk_writer::bulk_writer(const session& db, const bulk_options& options)
    : core_{std::make_shared<detail::bulk_core>(db, options)} {}

bulk_writer::~bulk_writer() {
    if (!core_) return;
    // Nobody takes this future, so its failures are logged: here, or once the last write has ended.
    future<std::vector<bulk_failure>> last = core_->flush();
    try {
        while (!last.wait_for(std::chrono::hours{1})) {
        }
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): on a loop, the writes go on by themselves
    }
}

future<void> bulk_writer::add(statement write, bulk_tag tag) { return core().add(std::move(write), tag); }

future<std::vector<bulk_failure>> bulk_writer::flush() { return core().flush(); }

std::optional<bulk_tag> bulk_writer::watermark() const { return core().watermark(); }

bulk_progress bulk_writer::progress() const { return core().progress(); }

detail::bulk_core& bulk_writer::core() const {
    if (!core_) throw error{errc::invalid_argument, "this bulk writer is empty, because it was moved from"};
    return *core_;
}

}  // namespace cql
