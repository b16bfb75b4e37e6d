#include "session/job.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/durations.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

namespace {

/// Half of the budget is what `capacity()` promises, so a larger request could wait for ever.
std::size_t largest_request(std::size_t budget) noexcept {
    return std::min(budget / 2, protocol::max_body_size);
}

error too_large(std::size_t bytes, std::size_t budget) {
    return {
        errc::invalid_argument,
        fmt::format(
            "this request needs {} bytes, but one may have only {}: {}", bytes, largest_request(budget),
            budget / 2 < protocol::max_body_size ? "half of the request_budget" : "the protocol's limit")};
}

error over_budget(std::size_t budget) {
    return {errc::overloaded, fmt::format("unfinished requests fill the request_budget of {} bytes; wait for "
                                          "session::capacity() before sending more",
                                          budget)};
}

}  // namespace

error use_is_refused() {
    return {errc::invalid_argument,
            "USE would change only one of the session's connections; name the keyspace in the config or the "
            "connection string, or write keyspace.table"};
}

void job::submit(std::size_t bytes) noexcept {
    session_core& core = worker_.core();
    const std::size_t limit = core.values().request_budget;
    if (bytes > largest_request(limit)) [[unlikely]]
        return fail(too_large(bytes, limit));
    const budget::verdict verdict = core.memory().acquire(bytes);
    if (verdict == budget::verdict::exhausted) [[unlikely]]
        return fail(over_budget(limit));
    if (verdict == budget::verdict::granted) [[likely]] {
        charge_ = bytes;
        if (worker_.loop().post(*this)) [[likely]]
            return;
    }
    fail(core.closed_error());
}

void job::return_budget() noexcept {
    if (charge_ != 0) worker_.core().memory().release(std::exchange(charge_, 0));
}

void job::run() noexcept {
    if (worker_.is_stopped()) [[unlikely]]
        return fail(session_closed());
    io::reactor& loop = worker_.loop();
    loop.schedule(*this, io::after(loop.turn_time(), timeout_));
    proceed();
}

void job::on_deadline() {
    const auto& pools = worker_.routes().pools();
    if (std::ranges::any_of(pools, [](const auto& each) { return each && each->is_up(); })) {
        return fail(
            {errc::timeout, fmt::format("timed out after {} without being sent, waiting for a node to have "
                                        "room or to prepare it",
                                        format_duration(timeout_))});
    }
    fail(error{errc::no_node_available,
               fmt::format("no node could be reached within {}", format_duration(timeout_))}
             .with_attempts(worker_.routes().outages()));
}

}  // namespace cql::detail
