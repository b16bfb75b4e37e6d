#include "session/preparation.hpp"

#include "protocol/requests.hpp"
#include "session/request.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

/// One PREPARE. It frees itself when it ends.
class preparations::preparation final : public request {
public:
    preparation(preparations& registry, std::string_view text, const std::optional<endpoint>& node,
                io::duration timeout)
        : request{registry.worker_, timeout}, registry_{registry}, text_{text}, node_{node} {
        idempotent_ = true;
        if (node) aim_at(*node);
        registry_.in_flight_.emplace(key{text_, node_}, this);
    }

    void start() noexcept {
        worker_.loop().schedule(*this, timeout_);
        proceed();
    }

    job_list waiters;

private:
    void on_prepared(const ref<const prepared_statement>&) noexcept override {}
    [[nodiscard]] routing_info route() const noexcept override { return {}; }

    protocol::stream_id write(connection& via) noexcept override {
        epoch_ = worker_.core().statements().epoch();
        return via.send(*this, protocol::opcode::prepare, 0,
                        [&](byte_buffer& out) { protocol::write_prepare(out, via.version(), text_); });
    }

    void conclude_attempt(protocol::answer& answer, const connection& via) noexcept override {
        if (const auto* const failure = std::get_if<error>(&answer))
            return retry_or_fail(*failure, via.peer());
        withdraw();
        const auto fresh =
            worker_.core().statements().store(text_, std::get<protocol::prepared>(std::move(answer)), epoch_);
        tell_waiters([&](job& waiter) { waiter.on_prepared(fresh); });
    }

    void deliver(const error& cause) noexcept override {
        // Running out of its own time is no reason to fail a waiter that has more.
        if (due() <= worker_.loop().now()) return tell_waiters([](job& waiter) { waiter.proceed(); });
        const error not_run = cause.with_outcome(outcome::not_executed);
        tell_waiters([&](job& waiter) { waiter.fail(not_run); });
    }

    void tell_waiters(const auto& tell) noexcept {
        const std::unique_ptr<preparation> self{this};
        registry_.in_flight_.erase(key{text_, node_});
        while (!waiters.empty()) {
            job& next = waiters.front();
            waiters.pop_front();
            tell(next);
        }
    }

    preparations& registry_;
    const std::string text_;
    const std::optional<endpoint> node_;
    std::uint64_t epoch_ = 0;
};

void preparations::join(std::string_view text, const std::optional<endpoint>& node, job& waiter) {
    if (worker_.is_stopped()) return waiter.fail(session_closed());
    if (const auto found = in_flight_.find({text, node}); found != in_flight_.end()) {
        return found->second->waiters.push_back(waiter);
    }
    auto* const started =
        new preparation{*this, text, node, std::max(waiter.timeout(), worker_.core().values().timeout)};
    started->waiters.push_back(waiter);
    started->start();
}

namespace {

class prepare_call final : public future_state<prepared>, public job {
public:
    prepare_call(worker& owner, std::string_view text)
        : future_state{&owner.loop()}, job{owner, owner.core().values().timeout}, text_{text} {}

    void proceed() noexcept override { worker_.preparing().join(text_, std::nullopt, *this); }
    void on_prepared(const ref<const prepared_statement>& fresh) noexcept override {
        finish(prepared{fresh});
    }
    void fail(const error& cause) noexcept override { finish(cause); }

private:
    void finish(expected<prepared> result) noexcept {
        withdraw();
        return_budget();
        complete(std::move(result));
    }

    std::string text_;
};

}  // namespace

future<prepared> start_prepare(worker& owner, std::string_view text) {
    if (const auto known = owner.core().find_prepared(text))
        return ready_future<prepared>(&owner.loop(), prepared{known});

    auto* const call = new prepare_call{owner, text};
    future<prepared> outcome = future_access::adopt<prepared>(call);
    if (classify(text).is == statement_traits::kind::use) {
        call->fail(use_is_refused());
    } else {
        call->submit(sizeof *call + text.size());
    }
    return outcome;
}

}  // namespace cql::detail
