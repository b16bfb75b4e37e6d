#include "session/subscribers.hpp"

#include <cql/error.hpp>

namespace cql {
namespace detail {

class subscriber {
public:
    explicit subscriber(std::function<void(const event&)> handler) : handler_{std::move(handler)} {}

    void call(const event& news) {
        const std::lock_guard lock{calling_};
        if (active_) handler_(news);
    }
    void end() noexcept {
        const std::lock_guard lock{calling_};
        active_ = false;
    }

private:
    std::function<void(const event&)> handler_;
    std::recursive_mutex calling_;  ///< Recursive, because a handler may end its own subscription.
    bool active_ = true;
};

subscription subscribers::add(std::function<void(const event&)> handler) {
    auto added = std::make_shared<subscriber>(std::move(handler));
    const std::lock_guard lock{mutex_};
    std::erase_if(all_, [](const auto& each) { return each.expired(); });
    all_.push_back(added);
    return subscription{std::move(added)};
}

void subscribers::notify(const event& news, const logger& log) {
    std::unique_lock lock{mutex_};
    const std::vector<std::weak_ptr<subscriber>> current = all_;
    lock.unlock();
    for (const auto& each : current) {
        try {
            if (const auto alive = each.lock()) alive->call(news);
        } catch (...) {
            log.warn("an event handler threw: {}", error::from_current_exception().redacted());
        }
    }
}

}  // namespace detail

void subscription::reset() noexcept {
    if (handler_) std::exchange(handler_, nullptr)->end();
}

}  // namespace cql
