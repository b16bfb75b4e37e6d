#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <boost/asio/associated_allocator.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/bind_allocator.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <cql/future.hpp>

namespace cql {

namespace io {
class runtime;
}

/// For `config::runtime`: the session runs on `context` and starts no thread. Any number of threads may run
/// the context, since each of the session's loops is a strand; `run()` does not return while the session is
/// open. Destroying the context closes the session, and fails its requests.
[[nodiscard]] std::shared_ptr<io::runtime> asio_runtime(boost::asio::io_context& context);

namespace detail {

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
    auto work = asio::make_work_guard(asio::get_associated_executor(handler));
    pending.then([handler = std::move(handler), work = std::move(work)](expected<T> outcome) mutable {
        const auto allocator = asio::get_associated_allocator(handler);
        auto complete = [handler = std::move(handler), outcome = std::move(outcome)]() mutable {
            asio::get_associated_cancellation_slot(handler).clear();
            std::move(handler)(std::move(outcome));
        };
        // Posting to the executor that stands for "none", or to that of use_future, would start Asio's own
        // threads.
        if constexpr (std::is_same_v<asio::associated_executor_t<Handler>, asio::system_executor> ||
                      requires(Handler own) { own.get_future(); }) {
            complete();
        } else {
            asio::post(work.get_executor(), asio::bind_allocator(allocator, std::move(complete)));
        }
    });
}

}  // namespace detail

/// Makes a future, of any session, an Asio operation with the signature `void(cql::expected<T>)`. The handler
/// runs on its associated executor, or if it has none, as a callback of `then` does. Terminal and partial
/// cancellation cancel the future.
template <class T, boost::asio::completion_token_for<void(expected<T>)> Token>
auto async(future<T> pending, Token&& token) {
    const auto start = [](auto handler, future<T> own) {
        detail::start_asio_operation(std::move(own), std::move(handler));
    };
    return boost::asio::async_initiate<Token, void(expected<T>)>(start, token, std::move(pending));
}

}  // namespace cql
