#include "control/refresh_schedule.hpp"

#include <algorithm>

namespace cql::detail {
namespace {

using namespace std::chrono_literals;

constexpr io::duration shortest_event_delay = 50ms;
constexpr io::duration longest_event_delay = 1s;
constexpr io::duration shortest_check_delay = 1s;
constexpr int check_backoff = 4;

}  // namespace

refresh_schedule::refresh_schedule(io::reactor& loop, io::duration check_interval, std::function<void()> act,
                                   std::function<void()> check)
    : loop_{loop},
      check_interval_{check_interval},
      check_delay_{check_interval},
      act_{std::move(act)},
      check_{[this, check = std::move(check)] {
          const bool grows = check_delay_ < check_interval_ / check_backoff;
          check_delay_ = grows ? check_backoff * check_delay_ : check_interval_;
          schedule_check();
          check();
      }} {}

void refresh_schedule::on_event() {
    if (act_.pending()) return;
    const bool is_flow = loop_.now() <= act_.due() + event_delay_;
    event_delay_ = is_flow ? std::min(2 * event_delay_, longest_event_delay) : shortest_event_delay;
    loop_.schedule(act_, event_delay_);
}

void refresh_schedule::start() {
    if (!check_.pending()) schedule_check();
}

void refresh_schedule::check_soon() {
    if (!check_.pending()) return;
    check_delay_ = std::min(shortest_check_delay, check_interval_);
    if (loop_.now() + check_delay_ < check_.due()) schedule_check();
}

void refresh_schedule::schedule_check() { loop_.schedule(check_, check_delay_); }

void refresh_schedule::stop() noexcept {
    act_.cancel();
    check_.cancel();
}

}  // namespace cql::detail
