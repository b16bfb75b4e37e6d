#pragma once

#include <memory>

#include <uv.h>

namespace cql {

namespace io {
class runtime;
}

/// For `config::runtime`: the session runs on `loop` and starts no thread. Link `cqlpp::uv`.
///
/// Call `connect` on the loop's thread; the session can then be used from any. `uv_run` does not return while
/// the session is open, and must run on after `close` until it does.
[[nodiscard]] std::shared_ptr<io::runtime> uv_runtime(uv_loop_t& loop);

}  // namespace cql
