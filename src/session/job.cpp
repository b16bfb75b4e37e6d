#include "session/job.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/durations.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

namespace {

error no_budget_for(std::size_t bytes, std::size_t limit) {
    if (bytes > protocol::max_body_size) {
        return {errc::invalid_argument,
                fmt::format("this request has about {} bytes, and the protocol allows {}", bytes,
                            protocol::max_body_size)};
    }
    if (bytes > limit) {
        return {errc::invalid_argument,
                fmt::format("this request needs {} bytes, more than the whole request_budget of {}", bytes,
                            limit)};
    }
    return {errc::overloaded, fmt::format("unfinished requests fill the request_budget of {} bytes; wait for "
                                          "session::capacity() before sending more",
                                          limit)};
}

}  // namespace

error use_is_refused() {
    return {errc::invalid_argument,
            "USE would change only one of the session's connections; name the keyspace in the config or the "
            "connection string, or write keyspace.table"};
}

void job::submit(std::size_t bytes) noexcept {
    session_core& core = worker_.core();
    const auto verdict =
        bytes > protocol::max_body_size ? budget::verdict::exhausted : core.memory().acquire(bytes);
    if (verdict == budget::verdict::exhausted) [[unlikely]]
        return fail(no_budget_for(bytes, core.values().request_budget));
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
