#pragma once

#include <memory>

#include <cql/config.hpp>

/// Event loops of an application's, on threads of their own, as runtimes that any thread may connect with.
/// The threads are joined when the last pointer goes, so the sessions must have been closed or dropped by
/// then.
namespace test {

[[nodiscard]] std::shared_ptr<cql::io::runtime> asio_on_four_threads();
[[nodiscard]] std::shared_ptr<cql::io::runtime> libuv_on_a_thread();

}  // namespace test
