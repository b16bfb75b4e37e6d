#include "session/retry_budget.hpp"

#include <cmath>
#include <utility>

namespace cql::detail {

void retry_budget::catch_up(io::instant now) noexcept {
    constexpr std::chrono::duration<double> memory{10};
    const double kept = std::exp(-(now - std::exchange(updated_, now)) / memory);
    requests_ *= kept;
    spent_ *= kept;
}

bool retry_budget::allows_one(io::instant now) noexcept {
    // Ten a second, so that a quiet session can retry too.
    constexpr double allowance = 100;
    catch_up(now);
    return spent_ < allowance + fraction_ * requests_;
}

}  // namespace cql::detail
