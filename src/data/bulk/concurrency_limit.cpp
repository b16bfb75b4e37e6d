#include "data/bulk/concurrency_limit.hpp"

namespace cql::detail {

concurrency_limit::round_id concurrency_limit::on_send(std::size_t in_flight) noexcept {
    was_reached_ = was_reached_ || in_flight >= limit_;
    return round_;
}

void concurrency_limit::on_success(round_id sent_in, std::chrono::nanoseconds latency) noexcept {
    // Long enough to keep a node busy between bursts. Its other clients wait in that queue too, and
    // a longer one only pushes the rows out of the processor's caches.
    constexpr std::chrono::milliseconds tolerated_queue{8};
    if (sent_in != round_) return;
    total_latency_ += latency;
    if (++answers_ < limit_) return;

    const std::chrono::nanoseconds mean = total_latency_ / static_cast<std::int64_t>(answers_);
    // So few requests make no queue: if they are slow, the cluster has become so.
    unloaded_latency_ = limit_ <= least ? mean : std::min(unloaded_latency_, mean);
    if (mean > 2 * unloaded_latency_ + tolerated_queue) {
        doubling_ = false;
        begin_round(limit_ - std::max<std::size_t>(limit_ / 4, 1));
    } else if (was_reached_) {
        begin_round(limit_ + (doubling_ ? limit_ : limit_ / 8 + 1));
    } else {
        begin_round(limit_);
    }
}

void concurrency_limit::on_overload(round_id sent_in) noexcept {
    // Those that were sent before the last cut say nothing about the limit since.
    if (sent_in < first_since_cut_) return;
    doubling_ = false;
    begin_round(limit_ / 2);
    first_since_cut_ = round_;
}

void concurrency_limit::begin_round(std::size_t limit) noexcept {
    limit_ = std::min(std::max(limit, least), most_);
    ++round_;
    was_reached_ = false;
    answers_ = 0;
    total_latency_ = {};
}

}  // namespace cql::detail
