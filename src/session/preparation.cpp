#include "session/preparation.hpp"

#include <algorithm>

#include "protocol/requests.hpp"
#include "session/option_checks.hpp"
#include "session/request.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

namespace {

/// What v3 does not say: which markers make the partition key. A `?` is named after its column, so the schema
/// tells.
std::vector<std::uint16_t> find_key_markers(std::string_view text, const std::vector<column>& markers,
                                            const metadata& cluster) {
    const bool named_after_columns = !markers.empty() && classify(text).markers == markers.size();
    const auto table =
        named_after_columns ? cluster.table(markers.front().keyspace, markers.front().table) : nullptr;
    if (!table) return {};
    std::vector<std::uint16_t> indexes;
    for (const column_metadata& part : table->partition_key()) {
        const auto found = std::ranges::find(markers, part.name, &column::name);
        if (found == markers.end()) return {};
        indexes.push_back(static_cast<std::uint16_t>(found - markers.begin()));
    }
    return indexes;
}

}  // namespace

/// One PREPARE. It frees itself when it ends.
class preparations::preparation final : public request {
public:
    preparation(preparations& registry, const statement_key& wanted, const std::optional<uuid>& node,
                io::duration timeout)
        : request{registry.worker_, timeout},
          registry_{registry},
          text_{wanted.text},
          keyspace_{wanted.keyspace},
          node_{node} {
        idempotent_ = may_speculate_ = true;
        if (node) aim_at(*node);
        registry_.in_flight_.emplace(key{this->wanted(), node_}, this);
    }

    using request::start;

    job_list waiters;

private:
    void on_prepared(const ref<const prepared_statement>&) noexcept override {}
    [[nodiscard]] statement_key wanted() const noexcept { return {text_, keyspace_}; }
    [[nodiscard]] const char* unmet_need(protocol_version) const noexcept override {
        return keyspace_.empty() ? nullptr : keyspace_needs_v5;
    }
    /// It reads no replica, so any datacenter will do.
    [[nodiscard]] routing_info route() const noexcept override { return {.consistency = consistency::one}; }

    protocol::stream_id write(attempt& next) noexcept override {
        if (!is_in_flight()) epoch_ = worker_.core().statements().epoch();
        connection& link = *next.link;
        return link.send(next, protocol::opcode::prepare, 0, [&](byte_buffer& out) {
            protocol::write_prepare(out, link.version(), text_, keyspace_);
        });
    }

    void conclude(const attempt& done, protocol::answer& answer, const connection& link) noexcept override {
        if (const auto* const failure = std::get_if<error>(&answer)) return retry_or_fail(*failure, link);
        succeed(done);
        auto& found = std::get<protocol::prepared>(answer);
        if (link.version() == protocol_version::v3)
            found.key_indexes = find_key_markers(text_, found.parameters, worker_.core().metadata());
        if (found.from_scylla && !found.parameters.empty()) {
            const auto keyspace = worker_.core().metadata().keyspace(found.parameters.front().keyspace);
            found.uses_tablets = keyspace && keyspace->uses_tablets;
        }
        const auto fresh = worker_.core().statements().store(wanted(), std::move(found), epoch_);
        tell_waiters([&](job& waiter) { waiter.on_prepared(fresh); });
    }

    void deliver(const error& cause) noexcept override {
        // Running out of its own time is no reason to fail a waiter that has more.
        if (expiry() <= worker_.loop().now()) return tell_waiters([](job& waiter) { waiter.proceed(); });
        const error not_run = cause.with_outcome(outcome::not_executed);
        tell_waiters([&](job& waiter) { waiter.on_not_prepared(not_run); });
    }

    void tell_waiters(const auto& tell) noexcept {
        const std::unique_ptr<preparation> self{this};
        registry_.in_flight_.erase(key{wanted(), node_});
        while (!waiters.empty()) {
            job& next = waiters.front();
            waiters.pop_front();
            tell(next);
        }
    }

    preparations& registry_;
    const std::string text_;
    const std::string keyspace_;
    const std::optional<uuid> node_;
    std::uint64_t epoch_ = 0;
};

void preparations::join(const statement_key& wanted, const std::optional<uuid>& node, job& waiter) {
    if (worker_.is_stopped()) return waiter.fail(session_closed());
    waiter.keep_deadline();
    if (const auto found = in_flight_.find({wanted, node}); found != in_flight_.end()) {
        return found->second->waiters.push_back(waiter);
    }
    if (in_flight_.size() >= drop_unwanted_at_) drop_unwanted();
    auto* const started =
        new preparation{*this, wanted, node, std::max(waiter.timeout(), worker_.core().values().timeout)};
    started->waiters.push_back(waiter);
    started->start();
}

/// The request budget counts the waiters, so it does not bound those whose waiters have all left.
void preparations::drop_unwanted() noexcept {
    for (auto next = in_flight_.begin(); next != in_flight_.end();) {
        if (preparation* const each = (next++)->second; each->waiters.empty()) each->fail(was_cancelled());
    }
    drop_unwanted_at_ = 2 * in_flight_.size() + 16;
}

namespace {

class prepare_call final : public future_state<prepared>, public job {
public:
    prepare_call(worker& owner, const statement_key& wanted, io::duration timeout)
        : future_state{&owner.loop()}, job{owner, timeout}, text_{wanted.text}, keyspace_{wanted.keyspace} {}

    void proceed() noexcept override {
        if (cancel_requested()) return fail(was_cancelled());
        worker_.preparing().join({text_, keyspace_}, std::nullopt, *this);
    }
    void on_prepared(const ref<const prepared_statement>& fresh) noexcept override {
        finish(prepared{fresh});
    }
    void fail(const error& cause) noexcept override { finish(cause); }

private:
    void interrupt() noexcept override { fail_if_under_way(); }

    void finish(expected<prepared> result) noexcept {
        withdraw();
        return_budget();
        complete(std::move(result));
    }

    std::string text_;
    std::string keyspace_;
};

}  // namespace

future<prepared> start_prepare(worker& owner, std::string_view text, const option_values& options) {
    session_core& core = owner.core();
    const auto at_once = [&](expected<prepared> outcome) {
        return ready_future(&owner.loop(), std::move(outcome));
    };
    if (const char* const problem = find_problem(options))
        return at_once(error{errc::invalid_argument, problem});
    const statement_key wanted{text, core.keyspace_override(options)};
    if (const auto known = core.find_prepared(wanted)) return at_once(prepared{known});
    if (classify(text).is == statement_traits::kind::use) return at_once(use_is_refused());

    auto* const call = new prepare_call{owner, wanted, options.timeout.value_or(core.values().timeout)};
    future<prepared> outcome = future_access::adopt<prepared>(call);
    call->submit(sizeof *call, text.size());
    return outcome;
}

}  // namespace cql::detail
