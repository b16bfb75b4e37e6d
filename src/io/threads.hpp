#pragma once

#include <functional>
#include <thread>

namespace cql::io {

/// A thread that takes no asynchronous signals: those are the application's. Throws `std::system_error`.
[[nodiscard]] std::thread start_thread(std::function<void()> body);

/// How many forks lie between the first `watch_process` and this process.
[[nodiscard]] unsigned fork_depth() noexcept;

/// Has `exit` and `fork` wait, briefly, for the loop threads that are ending. Nobody else joins them, and
/// they would otherwise run their destructors, OpenSSL's among them, while the process takes itself apart.
void watch_process();
/// True once `exit` has done that. OpenSSL may then be cleaned up, although a global object may yet close a
/// session.
[[nodiscard]] bool is_exiting() noexcept;
/// Once for each loop thread, before its `end_thread`.
void expect_thread_end() noexcept;
/// The last thing that a loop thread does, with its own handle.
void end_thread(std::thread self) noexcept;

}  // namespace cql::io
