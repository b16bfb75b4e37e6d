#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <cql/load_balancing.hpp>
#include <cql/options.hpp>

#include "connection/connection.hpp"
#include "session/job.hpp"

namespace cql::detail {

inline constexpr const char* keyspace_needs_v5 =
    "a keyspace for one statement needs protocol v5; write keyspace.table instead";

/// A job that some node has to answer. This class chooses the nodes, waits for room, retries, and keeps the
/// promise that what may have run is sent again only if it is idempotent.
class request : public job, public exchange {
public:
    void fail(const error& cause) noexcept final;
    /// Sends it now, or when it can be.
    void proceed() noexcept final;
    /// Sends it, fails it, or returns false if it has to wait for a node to come up or have room.
    [[nodiscard]] bool try_to_send() noexcept;

protected:
    request(worker& owner, io::duration timeout) noexcept : job{owner, timeout} {}
    ~request() = default;

    /// Runs `step`, and fails the request with what that throws. False if so, when the request may be gone.
    bool succeeds(const auto& step) noexcept {
        try {
            step();
            return true;
        } catch (...) {
            fail(error::from_current_exception().with_outcome(outcome::not_executed));
            return false;
        }
    }
    /// Has the next attempt go to `node`, unless that is down.
    void aim_at(const endpoint& node) { history().target = node; }
    [[nodiscard]] std::optional<endpoint> aim() const noexcept {
        return history_ ? history_->target : std::nullopt;
    }
    /// Asks the retry policy what to do about an attempt that failed, and does it.
    void retry_or_fail(const error& cause, const endpoint& node) noexcept;
    [[nodiscard]] std::size_t failure_count() const noexcept {
        return history_ ? history_->failures.size() : 0;
    }
    /// Counts a round of preparing on a node that forgot a statement, and returns how many there were since
    /// the last failure.
    std::size_t count_preparation() { return ++history().preparations; }

    const rare_options* rare_ = nullptr;
    cql::consistency consistency_ = cql::consistency::local_quorum;
    bool idempotent_ = false;

private:
    /// Made when the first thing goes wrong.
    struct attempt_history {
        std::vector<node_failure> failures;
        std::optional<endpoint> target;
        std::size_t preparations = 0;
        bool may_have_run = false;
    };

    /// Asked before every attempt. True if it has gone to wait for something else, and will `proceed` later.
    [[nodiscard]] virtual bool detour() noexcept { return false; }
    /// What it needs that `version`, which is below v5, does not have; or null.
    [[nodiscard]] virtual const char* unmet_need(protocol_version version) const noexcept = 0;
    [[nodiscard]] virtual routing_info route() const noexcept = 0;
    /// Puts it on a connection that has room.
    virtual protocol::stream_id write(connection& via) noexcept = 0;
    /// Deals with whatever came back from `node`.
    virtual void conclude_attempt(protocol::answer& answer, const connection& via) noexcept = 0;
    /// Hands the error to whoever waits, and ends its life.
    virtual void deliver(const error& cause) noexcept = 0;

    [[nodiscard]] const char* lack_of(const connection& via) const noexcept {
        return via.version() < protocol_version::v5 ? unmet_need(via.version()) : nullptr;
    }
    attempt_history& history();
    [[nodiscard]] connection* choose_connection();
    [[nodiscard]] connection* follow_plan(const routing_info& where);
    void record(const error& cause, const endpoint& node);

    void on_answer(protocol::answer&& answer) noexcept final;
    void on_deadline() final;

    protocol::stream_id stream_ = 0;
    connection* sent_via_ = nullptr;
    std::unique_ptr<attempt_history> history_;
};

}  // namespace cql::detail
