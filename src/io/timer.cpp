#include "io/timer.hpp"

namespace cql::io {

void deadline_queue::add(deadline& entry, instant due) noexcept {
    entry.cancel();
    entry.due_ = due;
    for (auto& series : in_order_) {
        if (series.empty() || series.back().due_ <= due) return series.push_back(entry);
    }
    // A distant deadline at the end of a list would send all that follow it to the tree.
    for (auto& series : in_order_) {
        deadline& distant = series.back();
        series.pop_back();
        out_of_order_.insert(distant);
    }
    out_of_order_.insert(entry);
}

deadline* deadline_queue::first() noexcept {
    deadline* found = out_of_order_.empty() ? nullptr : &*out_of_order_.begin();
    for (auto& series : in_order_) {
        if (!series.empty() && (!found || series.front().due_ < found->due_)) found = &series.front();
    }
    return found;
}

std::optional<instant> deadline_queue::earliest() noexcept {
    const deadline* const entry = first();
    return entry ? std::optional{entry->due_} : std::nullopt;
}

void deadline_queue::fire_until(instant limit) {
    for (deadline* entry = first(); entry && entry->due_ <= limit; entry = first()) {
        entry->cancel();
        entry->on_deadline();
    }
}

}  // namespace cql::io
