#include "io/timer.hpp"

namespace cql::io {

void deadline_queue::add(deadline& entry, instant due) noexcept {
    entry.cancel();
    entry.due_ = due;
    const auto fits_at_end = [&] { return in_order_.empty() || in_order_.back().due_ <= due; };
    if (!fits_at_end()) {
        // A distant deadline at the end of the list would send all that follow it to the tree.
        deadline& distant = in_order_.back();
        in_order_.pop_back();
        out_of_order_.insert(distant);
    }
    if (fits_at_end()) {
        in_order_.push_back(entry);
    } else {
        out_of_order_.insert(entry);
    }
}

deadline* deadline_queue::first() noexcept {
    deadline* const listed = in_order_.empty() ? nullptr : &in_order_.front();
    deadline* const sorted = out_of_order_.empty() ? nullptr : &*out_of_order_.begin();
    return !listed || (sorted && sorted->due_ <= listed->due_) ? sorted : listed;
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
