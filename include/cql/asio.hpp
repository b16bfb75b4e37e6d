#pragma once

#include <memory>
#include <utility>

#include <boost/asio/async_result.hpp>
#include <boost/asio/io_context.hpp>

#include <cql/detail/asio_operation.hpp>

namespace cql {

namespace io {
class runtime;
}

/// For `config::runtime`: the session runs on `context` and starts no thread. Any number of threads may run
/// the context, since each of the session's loops is a strand; `run()` does not return while the session is
/// open. Destroying the context closes the session, and fails its requests.
[[nodiscard]] std::shared_ptr<io::runtime> asio_runtime(boost::asio::io_context& context);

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
