#include "io/sim/event_queue.hpp"

#include <algorithm>

namespace cql::io::sim {

event_queue::ticket event_queue::add(instant due, std::function<void()> action) {
    const ticket event{std::max(due, now_), ++added_};
    events_.emplace(event, std::move(action));
    return event;
}

bool event_queue::run_next(instant limit) {
    if (events_.empty() || events_.begin()->first.first > limit) {
        now_ = std::max(now_, limit);
        return false;
    }
    const auto event = events_.extract(events_.begin());
    now_ = event.key().first;
    event.mapped()();
    return true;
}

void event_queue::clear() noexcept {
    // One at a time, because destroying what an event holds may add another.
    while (!events_.empty()) [[maybe_unused]]
        const auto dropped = events_.extract(events_.begin());
}

}  // namespace cql::io::sim
