#include "data/bulk/write_ledger.hpp"

#include <algorithm>

namespace cql::detail {

write_ledger::ticket write_ledger::open(bulk_tag tag) {
    const auto opened = unfinished_.insert(unfinished_.end(), {counts_.added, tag, last_tag_});
    ++counts_.added;
    last_tag_ = tag;
    return opened;
}

void write_ledger::store(ticket write) noexcept {
    ++counts_.stored;
    unfinished_.erase(write);
}

void write_ledger::fail(ticket write, const error& cause) {
    failures_.push_back({write->number, {write->tag, cause.outcome(), cause}});
    if (!first_failed_ || write->number < first_failed_->number) first_failed_ = *write;
    ++counts_.failed;
    unfinished_.erase(write);
}

bool write_ledger::has_finished(std::uint64_t adds) const noexcept {
    return unfinished_.empty() || unfinished_.front().number >= adds;
}

std::optional<bulk_tag> write_ledger::watermark() const noexcept {
    if (first_failed_ && has_finished(first_failed_->number)) return first_failed_->tag_before;
    return unfinished_.empty() ? last_tag_ : unfinished_.front().tag_before;
}

std::vector<bulk_failure> write_ledger::take_failures(std::uint64_t adds) {
    std::ranges::sort(failures_, {}, &numbered_failure::number);
    const auto later = std::ranges::lower_bound(failures_, adds, {}, &numbered_failure::number);
    std::vector<bulk_failure> taken;
    std::ranges::transform(failures_.begin(), later, std::back_inserter(taken), &numbered_failure::failure);
    failures_.erase(failures_.begin(), later);
    return taken;
}

}  // namespace cql::detail
