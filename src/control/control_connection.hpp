#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "connection/connection.hpp"
#include "control/candidate_list.hpp"
#include "control/node_tables.hpp"
#include "control/schema_scope.hpp"
#include "topology/snapshot.hpp"

namespace cql::detail {

class control_listener {
public:
    /// `version` is what the control connection agreed on.
    virtual void on_snapshot(std::shared_ptr<const snapshot> cluster, protocol_version version) = 0;
    /// No contact point gave a first snapshot. Nothing more is tried.
    virtual void on_start_failed(const error& cause) = 0;
    /// The connection is back after a gap, in which anything may have happened.
    virtual void on_events_missed() = 0;
    /// Something that exists was altered or dropped. Said at once, ahead of any snapshot.
    virtual void on_schema_suspect() = 0;
    /// Said after the snapshot that shows it.
    virtual void on_schema_change(const schema_change& change) = 0;
    /// One node's opinion that another is up or down.
    virtual void on_status_hint(const endpoint& node, bool up) = 0;
    virtual io::duration reconnection_delay(std::size_t attempt) = 0;

protected:
    ~control_listener() = default;
};

/// Follows the cluster's nodes and schema over one connection, which moves to another node when it fails.
/// Events are only hints to read the system tables again. They are merged, so their number does not matter.
///
/// It must last until its loop has stopped.
class control_connection final : private connection_owner {
public:
    control_connection(io::reactor& loop, std::vector<contact_point> contacts, connection_settings settings,
                       io::duration query_timeout, std::optional<std::vector<std::string>> detailed_keyspaces,
                       control_listener& listener);

    void start();
    /// Calls `done` once a snapshot read after this call shows `change`; never, if it stops first.
    void refresh_schema(const schema_change& change, std::function<void()> done);
    void stop();

private:
    /// What the next reading has to cover, and who hears of it.
    struct wanted {
        bool nodes = false;
        stale_schema schema;
        std::vector<schema_change> changes;
        std::vector<std::function<void()>> waiters;

        [[nodiscard]] bool any() const noexcept { return nodes || schema.any(); }
        void add_change(const schema_change& change);
    };

    void start_round();
    void try_next_candidate();
    void on_round_failed();
    void move_on(const error& cause);

    void on_ready(connection& source) override;
    void on_closed(connection& source, const error& cause) override;
    void on_worn_out(connection& source) override;
    void on_event(const protocol::pushed_event& event) override;

    void refresh_soon();
    void refresh();
    void on_tables(const expected<std::vector<table_rows>>& tables);
    [[nodiscard]] std::shared_ptr<const snapshot> build_snapshot(std::span<const table_rows> tables);
    void apply_membership(membership found, snapshot& next);
    void postpone_reading();

    io::reactor& loop_;
    control_listener& listener_;
    connection_settings settings_;
    io::duration query_timeout_;
    std::optional<std::vector<std::string>> detailed_keyspaces_;

    candidate_list candidates_;
    std::vector<node_failure> failures_;  ///< Of this round.
    std::size_t failed_rounds_ = 0;
    ref<connection> link_;
    bool registered_ = false;
    bool established_ = false;  ///< This connection has given a snapshot.
    bool has_peers_v2_ = true;
    bool stopped_ = false;

    wanted wanted_;
    std::optional<wanted> reading_;
    std::shared_ptr<const snapshot> current_;
    membership membership_;

    io::timer round_timer_{[this] { start_round(); }};
    io::timer refresh_timer_{[this] { refresh(); }};
};

}  // namespace cql::detail
