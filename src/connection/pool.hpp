#pragma once

#include <optional>
#include <vector>

#include "connection/shard_set.hpp"

namespace cql::detail {

class pool;

class pool_owner {
public:
    /// A connection became ready, was lost, or could not be made for a new reason.
    virtual void on_pool_changed(pool& changed, bool was_up) = 0;
    /// The pool may be about to have room again.
    virtual void on_progress() = 0;
    /// Takes over a connection that still has requests in flight.
    virtual void keep_until_drained(ref<connection> retired) = 0;
    virtual io::duration reconnection_delay(std::size_t attempt) = 0;

protected:
    ~pool_owner() = default;
};

/// Keeps one loop connected to one node, and on ScyllaDB to its shards. Destroying it lets the requests in
/// flight finish.
class pool final : private connection_owner {
public:
    /// `record` must have its `member`, for as long as the pool is in use.
    pool(io::reactor& loop, ref<node_record> record, connection_settings settings, pool_owner& owner);
    pool(const pool&) = delete;
    pool& operator=(const pool&) = delete;
    ~pool();

    [[nodiscard]] const ref<node_record>& record() const noexcept { return record_; }
    [[nodiscard]] const node& member() const noexcept { return *record_->member; }
    /// The least busy connection that can take a request now, if any.
    [[nodiscard]] connection* available() const noexcept { return least_busy(links_); }
    /// Null unless it is connected to a node that has shards.
    [[nodiscard]] const protocol::shard_layout* shards() const noexcept {
        return shards_ ? &shards_->layout() : nullptr;
    }
    /// For such a node: a connection to `shard` that can take a request now, or else any other that can.
    [[nodiscard]] connection* available(std::optional<std::uint16_t> shard) noexcept {
        connection* const own = shard ? shards_->available(*shard) : nullptr;
        return own ? own : available_instead_of(shard);
    }
    /// Has it connect to that shard soon, if the node has it.
    void want(std::uint16_t shard) noexcept;
    /// A connection for the driver's own requests, if any.
    [[nodiscard]] connection* ready() const noexcept;
    /// True from a successful handshake until no connection is left, or none can be made.
    [[nodiscard]] bool is_up() const noexcept { return up_; }
    /// Whether it is up, and waits for no connection to a shard.
    [[nodiscard]] bool is_settled() const noexcept;
    [[nodiscard]] std::size_t in_flight() const noexcept {
        return record_->in_flight.get() + record_->orphans.get();
    }
    /// Why it is down. Empty while it is up, or on its first attempt.
    [[nodiscard]] const std::optional<error>& failure() const noexcept { return failure_; }

    /// Act on a rumour about the node.
    void connect_now();
    void probe();

private:
    void connect();
    void open(const std::optional<shard_door>& door);
    void forget(const connection& link) noexcept;
    void let_go(const ref<connection>& link);
    [[nodiscard]] connection* available_instead_of(std::optional<std::uint16_t> shard) noexcept;
    void add_to_shards(connection& link);
    void avoid_doors(std::string_view why);
    [[nodiscard]] bool may_use_doors() const noexcept { return !avoids_doors_ && !member().gateway; }
    void on_ready(connection& source) override;
    void on_closed(connection& source, const error& cause) override;
    void on_worn_out(connection& source) override;
    void on_progress() override { owner_.on_progress(); }

    std::vector<ref<connection>> links_;
    std::optional<shard_set> shards_;
    bool up_ = false;
    io::reactor& loop_;
    pool_owner& owner_;
    ref<node_record> record_;
    connection_settings settings_;
    std::optional<error> failure_;
    std::size_t failures_ = 0;
    io::timer retry_{[this] { connect(); }};
    std::size_t turn_ = 0;  ///< For requests that are for no shard.
    bool avoids_doors_ = false;
    bool a_door_has_worked_ = false;  ///< Since the node came up.
    /// Ends the avoiding of doors, and a `shard_set`'s giving up.
    io::timer second_chance_{[this] {
        avoids_doors_ = false;
        if (shards_) shards_->start_over();
        if (!retry_.pending()) connect();
    }};
};

}  // namespace cql::detail
