#include "session/waiter_list.hpp"

namespace cql::detail {

future<void> waiter_list::add(executor& home) {
    return waiting_.emplace_back(&home, [this] { drop_cancelled(); }).get_future();
}

void waiter_list::complete(batch taken, const expected<void>& outcome) noexcept {
    for (promise<void>& waiter : taken) waiter.set(outcome);
}

void waiter_list::drop_cancelled() noexcept {
    batch cancelled;
    {
        const std::lock_guard lock{guard_};
        for (auto next = waiting_.begin(); next != waiting_.end();) {
            if (const auto each = next++; each->cancel_requested())
                cancelled.splice(cancelled.end(), waiting_, each);
        }
    }
    complete(std::move(cancelled), was_cancelled());
}

}  // namespace cql::detail
