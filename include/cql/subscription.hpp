#pragma once

#include <memory>

namespace cql {

namespace detail {
class subscriber;
}

/// Keeps a handler of `session::on_event` subscribed. Once it is destroyed or reset, the handler is not
/// called again; if the handler is running on another thread, that waits for it to return.
class [[nodiscard]] subscription {
public:
    subscription() = default;
    explicit subscription(std::shared_ptr<detail::subscriber> handler) noexcept
        : handler_{std::move(handler)} {}
    subscription(subscription&&) noexcept = default;
    subscription& operator=(subscription other) noexcept {
        handler_.swap(other.handler_);
        return *this;
    }
    ~subscription() { reset(); }

    void reset() noexcept;

private:
    std::shared_ptr<detail::subscriber> handler_;
};

}  // namespace cql
