#pragma once

#include <optional>
#include <vector>

#include "connection/connection.hpp"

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

/// Keeps one loop connected to one node. Destroying it lets the requests in flight finish.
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
    [[nodiscard]] connection* available() const noexcept {
        connection* best = nullptr;
        for (const ref<connection>& link : links_) {
            if (link->has_room() && (!best || link->in_flight() < best->in_flight())) best = link.get();
        }
        return best;
    }
    /// A connection for the driver's own requests, if any.
    [[nodiscard]] connection* ready() const noexcept;
    /// True from a successful handshake until no connection is left, or none can be made.
    [[nodiscard]] bool is_up() const noexcept { return up_; }
    [[nodiscard]] std::size_t in_flight() const noexcept {
        std::size_t all = 0;
        for (const ref<connection>& link : links_) all += link->in_flight();
        return all;
    }
    /// Why it is down. Empty while it is up, or on its first attempt.
    [[nodiscard]] const std::optional<error>& failure() const noexcept { return failure_; }

    /// Act on a rumour about the node.
    void connect_now();
    void probe();

private:
    void connect();
    void on_ready(connection& source) override;
    void on_closed(connection& source, const error& cause) override;
    void on_worn_out(connection& source) override;
    void on_progress() override { owner_.on_progress(); }

    std::vector<ref<connection>> links_;
    bool up_ = false;
    io::reactor& loop_;
    pool_owner& owner_;
    ref<node_record> record_;
    connection_settings settings_;
    std::optional<error> failure_;
    std::size_t failures_ = 0;
    io::timer retry_{[this] { connect(); }};
};

}  // namespace cql::detail
