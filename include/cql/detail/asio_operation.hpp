#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <cql/future.hpp>

namespace cql::detail {

/// Keeps the handlers that wait for futures on behalf of one execution context. A future completes on a
/// thread that the context knows nothing of, perhaps while or after the context is destroyed. Like Asio's own
/// operations, the handlers are then destroyed with it, and never called.
class waiting_handlers final : public boost::asio::execution_context::service {
public:
    // NOLINTNEXTLINE(readability-identifier-naming): Asio looks for this name
    static inline boost::asio::execution_context::id id;

    struct shelf {
        std::mutex mutex;  ///< Held for every use of a handler, or of its executor.
        std::list<ref<ref_counted>, block_allocator<ref<ref_counted>>> handlers;
        bool is_closed = false;
    };

    explicit waiting_handlers(boost::asio::execution_context& context) : service{context} {}

    const std::shared_ptr<shelf> kept = std::make_shared<shelf>();

private:
    void shutdown() override {
        std::unique_lock lock{kept->mutex};
        kept->is_closed = true;
        const auto unwanted = std::exchange(kept->handlers, {});
        lock.unlock();
    }
};

template <class T, class Handler>
struct waiting_handler final : ref_counted {
    explicit waiting_handler(Handler own)
        : handler{std::move(own)}, work{boost::asio::get_associated_executor(handler)} {}

    Handler handler;
    boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler>> work;
    std::optional<expected<T>> outcome;
};

/// An `io_context::strand` answers no queries.
boost::asio::execution_context& context_of(const auto& executor) {
    if constexpr (requires { executor.context(); }) {
        return executor.context();
    } else {
        return boost::asio::query(executor, boost::asio::execution::context);
    }
}

template <class T, class Handler>
void call_handler(Handler& handler, expected<T>&& outcome) {
    boost::asio::get_associated_cancellation_slot(handler).clear();
    std::move(handler)(std::move(outcome));
}

template <class T, class Handler>
void complete_on_its_executor(future<T> pending, Handler handler) {
    namespace asio = boost::asio;
    using waiting = waiting_handler<T, Handler>;
    auto shelf = asio::use_service<waiting_handlers>(context_of(asio::get_associated_executor(handler))).kept;
    std::unique_lock adding{shelf->mutex};
    const auto place = shelf->handlers.insert(shelf->handlers.end(), make_ref<waiting>(std::move(handler)));
    adding.unlock();

    pending.then([shelf = std::move(shelf), place](expected<T>&& outcome) {
        const std::lock_guard lock{shelf->mutex};
        if (shelf->is_closed) return;
        ref<waiting> own{static_cast<waiting*>(place->detach()), false};
        shelf->handlers.erase(place);
        own->outcome.emplace(std::move(outcome));
        const auto executor = own->work.get_executor();
        asio::post(executor,
                   [own = std::move(own)] { call_handler(own->handler, *std::move(own->outcome)); });
    });
}

template <class T, class Handler>
void start_asio_operation(future<T> pending, Handler handler) {
    namespace asio = boost::asio;
    if (auto slot = asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
        // A request that was sent may still take effect, which `total` would rule out.
        slot.assign([target = future_access::state(pending).share()](asio::cancellation_type type) {
            using enum asio::cancellation_type;
            if ((type & (terminal | partial)) != none) target->cancel();
        });
    }
    // Posting to the executor that stands for "none", or to that of use_future, would start Asio's own
    // threads.
    if constexpr (std::is_same_v<asio::associated_executor_t<Handler>,
                                 asio::associated_executor_t<void (*)()>> ||
                  requires { handler.get_future(); }) {
        pending.then([handler = std::move(handler)](expected<T> outcome) mutable {
            call_handler(handler, std::move(outcome));
        });
    } else {
        complete_on_its_executor(std::move(pending), std::move(handler));
    }
}

}  // namespace cql::detail
