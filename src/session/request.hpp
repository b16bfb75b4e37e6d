#pragma once

#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <cql/load_balancing.hpp>
#include <cql/observer.hpp>
#include <cql/options.hpp>

#include "connection/pool.hpp"
#include "session/job.hpp"

namespace cql::detail {

inline constexpr const char* keyspace_needs_v5 =
    "a keyspace for one statement needs protocol v5; write keyspace.table instead";

/// A job that some node has to answer. This class chooses the nodes, waits for room, retries and speculates,
/// and keeps the promise that what may have run is sent again only if it is idempotent.
///
/// It waits for room only while it has no attempt in flight, and looks for one connection at a time.
class request : public job {
public:
    void fail(const error& cause) noexcept final;
    void on_not_prepared(const error& cause) noexcept final;
    /// Sends it now, or when it can be.
    void proceed() noexcept final;
    /// Sends it, fails it, or returns false if it has to wait for a node to come up or have room.
    [[nodiscard]] bool try_to_send() noexcept;

protected:
    /// What the retry budget counts an attempt as.
    enum class purpose : std::uint8_t { ordinary, retry, speculation };

    /// One sending.
    struct attempt final : exchange {
        explicit attempt(request& whole) noexcept : owner{whole} {}
        void on_answer(protocol::answer&& answer) noexcept override { owner.on_answer(*this, answer); }

        request& owner;
        connection* link = nullptr;  ///< Null unless it is in flight.
        const prepared_statement::revision* revision = nullptr;
        io::instant sent_at;
        protocol::stream_id stream = 0;
        cql::consistency consistency{};
        purpose sent_as = purpose::ordinary;
    };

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
    [[nodiscard]] bool is_in_flight() const noexcept { return in_flight_ != 0; }
    /// Has the next attempt go to that node, unless it is down.
    void aim_at(const uuid& host_id) { history().target = host_id; }
    [[nodiscard]] std::optional<uuid> aim() const noexcept {
        return history_ ? history_->target : std::nullopt;
    }
    /// Asks the retry policy what to do about an attempt that failed, and does it.
    void retry_or_fail(const error& cause, const connection& link) noexcept;
    /// Gives up its deadline and its other attempts.
    void succeed(const attempt& winner) noexcept {
        withdraw();
        if (history_) [[unlikely]]
            settle_history(winner);
    }
    void describe_attempts(const attempt& winner, execution_info& info) const noexcept;
    /// Counts a round of preparing on a node that forgot a statement, and returns how many that node has had
    /// since the last failure.
    std::size_t count_preparation(const uuid& host_id) { return ++history().preparations[host_id]; }

    void tell_observer(const auto& call) const noexcept {
        try {
            call();
        } catch (...) {
            report_observer_exception();
        }
    }

    const rare_options* rare_ = nullptr;
    std::unique_ptr<request_watcher> watcher_;
    cql::consistency consistency_ = cql::consistency::local_quorum;
    bool idempotent_ = false;
    bool may_speculate_ = false;

private:
    /// Made when the first thing goes wrong, or takes long.
    struct attempt_history {
        cql::consistency first_consistency{};
        std::vector<node_failure> failures;
        std::vector<uuid> refused_by;
        std::forward_list<attempt> more_attempts;
        std::optional<uuid> target;
        std::map<uuid, std::size_t> preparations;
        std::size_t speculations = 0;
        purpose next = purpose::ordinary;
        bool may_have_run = false;
    };

    /// Asked before every attempt. True if it has failed, or gone to wait for something else and will
    /// `proceed` later.
    [[nodiscard]] virtual bool detour() noexcept { return false; }
    /// What it needs that `version`, which is below v5, does not have; or null.
    [[nodiscard]] virtual const char* unmet_need(protocol_version version) const noexcept = 0;
    [[nodiscard]] virtual routing_info route() const noexcept = 0;
    /// Puts it on `next.link`, which has room.
    virtual protocol::stream_id write(attempt& next) noexcept = 0;
    /// Deals with whatever came back.
    virtual void conclude(const attempt& done, protocol::answer& answer, const connection& link) noexcept = 0;
    /// Hands the error to whoever waits, and ends its life.
    virtual void deliver(const error& cause) noexcept = 0;

    // The way out.
    [[nodiscard]] const char* lack_of(const connection& link) const noexcept {
        return link.version() < protocol_version::v5 ? unmet_need(link.version()) : nullptr;
    }
    [[nodiscard]] connection* choose_connection();
    [[nodiscard]] bool is_pinned() const noexcept { return rare_ && rare_->host_id; }
    [[nodiscard]] const std::vector<pool*>& make_plan(const routing_info& where);
    [[nodiscard]] connection* follow_plan(const routing_info& where);
    [[nodiscard]] bool is_asking(const pool& candidate) noexcept;
    [[nodiscard]] std::optional<io::duration> speculation_delay();
    void send(connection& link, std::optional<io::duration> patience) noexcept;
    attempt& further_attempt(node_record& target);
    void fail_unsent() noexcept;
    void set_queued(bool queued) noexcept;

    // The way back.
    attempt_history& history();
    void each_in_flight(const auto& visit) {
        if (first_.link) visit(first_);
        if (!history_) return;
        for (attempt& each : history_->more_attempts) {
            if (each.link) visit(each);
        }
    }
    /// Takes it out of flight, and tells all who keep count. Returns its connection.
    connection& land(attempt& ended, const error* failure) noexcept;
    /// The same for one that has no answer.
    ref<connection> give_up(attempt& unanswered, const error& cause) noexcept;
    void report_observer_exception() const noexcept;
    void on_answer(attempt& done, protocol::answer& answer) noexcept;
    void record(const error& cause, const connection& link);
    [[nodiscard]] retry_decision decide(const error& cause, const connection& link);
    [[nodiscard]] bool budget_allows() noexcept;
    void settle_history(const attempt& winner) noexcept;
    void on_deadline() final;
    void speculate();

    bool queued_ = false;
    std::uint16_t in_flight_ = 0;
    attempt first_{*this};
    std::unique_ptr<attempt_history> history_;
};

}  // namespace cql::detail
