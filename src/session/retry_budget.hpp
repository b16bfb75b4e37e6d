#pragma once

#include "io/timer.hpp"

namespace cql::detail {

/// Bounds the load that one loop's retries and speculative attempts add to a cluster that is in trouble. Only
/// those that do not help count, so a single bad node among good ones uses up nothing: a retry is charged
/// when it fails, and a speculative attempt when it is sent, with a refund if it wins. Both sides of the
/// account fade over about ten seconds.
class retry_budget {
public:
    explicit retry_budget(double fraction) noexcept : fraction_{fraction} {}

    void count_request(io::instant now) noexcept {
        if (now - updated_ > std::chrono::milliseconds{100}) [[unlikely]]
            catch_up(now);
        ++requests_;
    }
    [[nodiscard]] bool allows_one(io::instant now) noexcept;
    void spend() noexcept { ++spent_; }
    void refund() noexcept { spent_ = spent_ > 1 ? spent_ - 1 : 0; }

private:
    void catch_up(io::instant now) noexcept;

    double fraction_;
    double requests_ = 0;
    double spent_ = 0;
    io::instant updated_;
};

}  // namespace cql::detail
