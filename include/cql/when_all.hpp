#pragma once

#include <atomic>
#include <iterator>
#include <vector>

#include <cql/future.hpp>

namespace cql {
namespace detail {

template <class T>
class gathering final : public future_state<std::vector<expected<T>>> {
public:
    gathering() : future_state<std::vector<expected<T>>>{executor::current()} {}

    void add(future<T> source) {
        this->adopt_home(future_access::state(source).home());
        parts_.emplace_back(*this, std::move(source));
    }

    void start() noexcept {
        std::size_t finished = 1;  // The extra one keeps the whole from finishing inside this loop.
        unfinished_.store(parts_.size() + 1, std::memory_order_relaxed);
        for (part& each : parts_) {
            if (!future_access::state(each.source).attach(each)) ++finished;
        }
        count_down(finished);
    }

private:
    struct part final : task {
        part(gathering& owner, future<T> awaited)
            : whole{&owner}, source{std::move(awaited)}, to_cancel{future_access::state(source).share()} {}
        void run() noexcept override { whole->count_down(1); }

        gathering* whole;
        future<T> source;
        future_state_base::pin to_cancel;
    };

    void on_cancel() noexcept override {
        for (const part& each : parts_) each.to_cancel->cancel();
    }

    [[nodiscard]] const error* failure() const noexcept override {
        for (const expected<T>& each : **this->outcome) {
            if (!each && each.error().code() != errc::cancelled) return &each.error();
        }
        return nullptr;
    }

    void count_down(std::size_t finished) noexcept {
        if (unfinished_.fetch_sub(finished, std::memory_order_acq_rel) != finished) return;
        std::vector<expected<T>> outcomes;
        outcomes.reserve(parts_.size());
        for (part& each : parts_) outcomes.push_back(each.source.try_get());
        this->complete(std::move(outcomes));
    }

    std::vector<part> parts_;
    std::atomic<std::size_t> unfinished_{0};
};

}  // namespace detail

/// Waits for every future of a range, which it takes over, and gives each one's outcome in the same order.
/// One failure does not end the wait, and the returned future itself does not fail. Cancelling it cancels
/// each.
template <class Futures,
          class T = typename std::iter_value_t<decltype(std::begin(std::declval<Futures&>()))>::value_type>
future<std::vector<expected<T>>> when_all(Futures&& futures) {
    auto whole = std::make_unique<detail::gathering<T>>();
    for (auto&& each : futures) whole->add(std::move(each));
    whole->start();
    return detail::future_access::adopt<std::vector<expected<T>>>(whole.release());
}

}  // namespace cql
