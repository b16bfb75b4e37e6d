#include <cql/error.hpp>
#include <cql/reconnection.hpp>

namespace cql {
namespace {

using std::chrono::nanoseconds;

class constant_reconnection_policy final : public reconnection_policy {
public:
    explicit constant_reconnection_policy(nanoseconds delay) : delay_{delay} {}

    nanoseconds delay(std::size_t, policy_context&) override { return delay_; }

private:
    nanoseconds delay_;
};

class exponential_policy final : public reconnection_policy {
public:
    exponential_policy(nanoseconds first, nanoseconds longest) : first_{first}, longest_{longest} {}

    nanoseconds delay(std::size_t attempt, policy_context& context) override {
        nanoseconds full = first_;
        for (std::size_t i = 1; i < attempt && full < longest_; ++i)
            full = full > longest_ / 2 ? longest_ : 2 * full;
        return full - nanoseconds{context.random(full.count() / 2 + 1)};
    }

private:
    nanoseconds first_;
    nanoseconds longest_;
};

}  // namespace

policy_factory<reconnection_policy> constant_reconnection(nanoseconds delay) {
    if (delay <= nanoseconds::zero())
        throw error{errc::bad_config, "constant_reconnection needs a delay above zero"};
    return make_policy<constant_reconnection_policy>(delay);
}

policy_factory<reconnection_policy> exponential_reconnection(nanoseconds first, nanoseconds longest) {
    if (first <= nanoseconds::zero() || longest < first) {
        throw error{errc::bad_config,
                    "exponential_reconnection needs a first delay above zero and no longer than the longest"};
    }
    return make_policy<exponential_policy>(first, longest);
}

}  // namespace cql
