#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include <cql/event.hpp>
#include <cql/subscription.hpp>

#include "base/log.hpp"

namespace cql::detail {

/// The handlers of `session::on_event`. Thread-safe.
class subscribers {
public:
    subscription add(std::function<void(const event&)> handler);
    /// Calls each handler, and logs what it throws.
    void notify(const event& news, const logger& log);

private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<subscriber>> all_;
};

}  // namespace cql::detail
