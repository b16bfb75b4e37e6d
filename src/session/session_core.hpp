#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include <cql/session.hpp>

#include "control/control_connection.hpp"
#include "session/budget.hpp"
#include "session/prepared_cache.hpp"
#include "session/readiness.hpp"
#include "session/subscribers.hpp"
#include "session/worker.hpp"
#include "session/write_clock.hpp"

namespace cql::detail {

/// What the handles of one session point to: its loops, and the little that they share. It keeps itself alive
/// from `connect` until its last loop has stopped.
///
/// The public members are thread-safe. The first loop also runs the control connection and the event
/// handlers.
class session_core final : public std::enable_shared_from_this<session_core>, private control_listener {
public:
    static future<session> connect(const config& wanted);
    explicit session_core(settings values);

    [[nodiscard]] const settings& values() const noexcept { return values_; }
    [[nodiscard]] cql::partitioner partitioner() const noexcept {
        return partitioner_.load(std::memory_order_relaxed);
    }
    [[nodiscard]] budget& memory() noexcept { return memory_; }
    [[nodiscard]] write_clock& timestamps() noexcept { return timestamps_; }
    /// For `now` and `wall_time`, which are the same on every loop.
    [[nodiscard]] const io::reactor& clock() const noexcept { return first_loop(); }
    [[nodiscard]] prepared_cache& statements() noexcept { return statements_; }
    [[nodiscard]] subscribers& listeners() noexcept { return listeners_; }
    [[nodiscard]] detail::readiness& readiness() noexcept { return readiness_; }
    [[nodiscard]] cql::metadata metadata() const;
    [[nodiscard]] cql::metrics metrics() const;

    /// The worker of the calling loop, or for another thread each in turn.
    /// On ScyllaDB, if the first of `parts` names a partition, it is then the one that has its shard.
    [[nodiscard]] worker& choose_worker(std::span<const statement_body> parts = {}) const noexcept {
        return workers_.size() == 1 ? *workers_.front() : choose_among_workers(parts);
    }
    /// Null if it is not cached.
    [[nodiscard]] ref<const prepared_statement> find_prepared(const statement_key& key) {
        return is_forked() ? nullptr : statements_.find(key);
    }
    /// The keyspace that `options` name, or nothing if that is the session's.
    [[nodiscard]] std::string_view keyspace_override(const option_values& options) const noexcept {
        const bool differs =
            options.rare && options.rare->keyspace && *options.rare->keyspace != values_.keyspace;
        return differs ? *options.rare->keyspace : std::string_view{};
    }
    /// True in a forked child, where no loop runs and any lock may be held for ever.
    [[nodiscard]] bool is_forked() const noexcept { return first_loop().lost_in_fork(); }
    [[nodiscard]] bool takes_requests() const noexcept { return !is_forked() && !memory_.is_closed(); }
    /// Why it takes no more requests.
    [[nodiscard]] error closed_error() const;

    /// Calls `done` on `reply_to` once `metadata()` shows `change`; never, if it closes
    /// first.
    void refresh_schema(const schema_change& change, io::reactor& reply_to, std::function<void()> done);
    future<void> close(io::duration grace);

    void on_worker_started(const expected<void>& outcome);
    void on_node_status(const worker& witness, const node& member, bool up);
    void on_shards_seen(const protocol::shard_layout& shards) noexcept {
        loops_as_shards_.store({static_cast<std::uint16_t>(workers_.size()), shards.ignored_bits},
                               std::memory_order_relaxed);
    }

private:
    [[nodiscard]] io::reactor& first_loop() const noexcept { return workers_.front()->loop(); }
    [[nodiscard]] worker& choose_among_workers(std::span<const statement_body> parts) const noexcept;
    void start();
    [[nodiscard]] session first_handle();
    void on_each_worker(const std::function<void(worker&)>& action);
    void finish_connecting(const expected<void>& outcome);
    void announce_membership(const snapshot& before, const snapshot& after);
    void notify(const event& news);
    void shut_down();
    void on_loop_stopped();

    void on_snapshot(std::shared_ptr<const snapshot> cluster, protocol_version version) override;
    void on_start_failed(const error& cause) override;
    void on_events_missed() override;
    void on_schema_suspect() override { statements_.begin_epoch(); }
    void on_schema_change(const schema_change& change) override { notify(change); }
    void on_status_hints(const status_hints& hints) override;
    [[nodiscard]] bool is_connected_to(const uuid& host_id) const override;
    io::duration reconnection_delay(std::size_t attempt) override;

    settings values_;
    std::vector<std::unique_ptr<worker>> workers_;
    /// Set before any statement is prepared.
    std::atomic<cql::partitioner> partitioner_{cql::partitioner::unknown};
    detail::readiness readiness_;
    budget memory_;
    prepared_cache statements_;
    subscribers listeners_;
    write_clock timestamps_;
    mutable std::atomic<std::size_t> next_worker_{0};
    /// Divides the tokens among the loops as a node does among its shards, once one is known to.
    std::atomic<protocol::shard_layout> loops_as_shards_;
    std::atomic<bool> shutting_down_{false};

    // For the first loop only.
    std::unique_ptr<control_connection> control_;
    connection_settings connection_settings_;
    std::size_t workers_started_ = 0;
    std::optional<promise<session>> connecting_;

    mutable std::mutex mutex_;                 ///< Guards the rest.
    std::shared_ptr<const snapshot> cluster_;  ///< Without nodes until the first has been read.
    std::vector<promise<void>> closers_;
    std::size_t loops_running_ = 0;
    std::shared_ptr<session_core> self_;
};

}  // namespace cql::detail
