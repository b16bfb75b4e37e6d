#include "session/job.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "session/session_core.hpp"

namespace cql::detail {

namespace {

error too_large(std::size_t bytes, std::string_view limit_name, std::size_t limit) {
    return {errc::request_too_large,
            fmt::format("this request needs {} bytes, but {} is {}; split it, or raise that limit", bytes,
                        limit_name, limit)};
}

inline std::optional<error> check_size(std::size_t own_size, std::size_t content, const settings& limits) {
    if (content > limits.max_request_size) [[unlikely]] {
        return too_large(content, "max_request_size, which should match the server's,",
                         limits.max_request_size);
    }
    // Half of the budget is what `capacity()` promises, so a larger request could wait for ever.
    if (own_size + content > limits.request_budget / 2) [[unlikely]] {
        return too_large(own_size + content, "half of the request_budget", limits.request_budget / 2);
    }
    return std::nullopt;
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

void job::submit(std::size_t own_size, std::size_t content) noexcept {
    session_core& core = worker_.core();
    if (const auto refusal = check_size(own_size, content, core.values())) [[unlikely]]
        return fail(*refusal);
    const std::size_t bytes = own_size + content;
    const budget::verdict verdict = core.memory().acquire(bytes);
    if (verdict == budget::verdict::exhausted) [[unlikely]]
        return fail(over_budget(core.values().request_budget));
    if (verdict != budget::verdict::closed) [[likely]] {
        charge_ = bytes;
        io::reactor& loop = worker_.loop();
        if (verdict == budget::verdict::granted_alone ? loop.post_lone(*this) : loop.post(*this)) [[likely]]
            return;
    }
    fail(core.closed_error());
}

void job::recharge(std::size_t own_size, std::size_t content) {
    if (const auto refusal = check_size(own_size, content, worker_.core().values())) refusal->raise();
    const std::size_t bytes = std::max(own_size + content, charge_);
    worker_.core().memory().add(bytes - std::exchange(charge_, bytes));
}

void job::return_budget() noexcept {
    if (charge_ != 0) worker_.core().memory().release(std::exchange(charge_, 0));
}

void job::start() noexcept {
    if (worker_.is_stopped()) [[unlikely]]
        return fail(session_closed());
    started_ = worker_.loop().recent_time();
    worker_.retries().count_request(started_);
    proceed();
}

void job::keep_deadline() noexcept {
    if (!pending()) worker_.loop().schedule(*this, expiry());
}

void job::fail_if_under_way() noexcept {
    if (pending()) fail(was_cancelled());
}

void job::on_deadline() { fail(worker_.explain_wait(timeout_)); }

}  // namespace cql::detail
