#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "connection/connection.hpp"
#include "control/candidate_list.hpp"
#include "control/cluster_view.hpp"
#include "control/refresh_schedule.hpp"

namespace cql::detail {

struct control_settings {
    std::vector<contact_point> contacts;
    connection_settings connection;
    io::duration query_timeout{};
    io::duration refresh_interval{};
    std::optional<std::vector<std::string>> detailed_keyspaces;
    address_translator translate;
    bool keeps_trying = false;  ///< Also if the first round of contact points fails.
};

/// Whether other nodes call a node up, by host id.
using status_hints = std::map<uuid, bool>;

class control_listener {
public:
    /// `version` is what the control connection agreed on.
    virtual void on_snapshot(std::shared_ptr<const snapshot> cluster, protocol_version version) = 0;
    /// No contact point gave a first snapshot in this round.
    virtual void on_start_failed(const error& cause) = 0;
    /// The connection is back after a gap, in which anything may have happened.
    virtual void on_events_missed() = 0;
    /// Something that exists was altered or dropped. Said at once, ahead of any snapshot.
    virtual void on_schema_suspect() = 0;
    /// Said after the snapshot that shows it.
    virtual void on_schema_change(const schema_change& change) = 0;
    virtual void on_status_hints(const status_hints& hints) = 0;
    /// Such a node is tried first.
    [[nodiscard]] virtual bool is_connected_to(const uuid& host_id) const = 0;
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
    control_connection(io::reactor& loop, control_settings settings, control_listener& listener);

    void start();
    /// Calls `done` once a snapshot read after this call shows `change`; never, if it stops first.
    void refresh_schema(const schema_change& change, std::function<void()> done);
    /// A node was lost, and may have left or moved with no event.
    void suspect_nodes() { schedule_.check_soon(); }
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

    void note_status(const endpoint& advertised, bool up);
    void act_on_events();

    void refresh();
    [[nodiscard]] std::vector<schema_scope> scopes_being_read() const;
    void on_tables(expected<std::vector<table_rows>> tables);
    void on_view(const expected<cluster_view>& next, const ref<connection>& link);
    void log_skipped_peers(const membership& found) const;
    void check_schema_version(const wanted& finished);
    void postpone_reading();

    io::reactor& loop_;
    control_listener& listener_;
    control_settings settings_;

    candidate_list candidates_;
    std::vector<node_failure> failures_;  ///< Of this round.
    std::size_t failed_rounds_ = 0;
    std::error_code logged_failure_;  ///< Of a round in this outage.
    ref<connection> link_;
    bool registered_ = false;
    bool established_ = false;  ///< This connection has given a snapshot.
    bool has_peers_v2_ = true;
    bool stopped_ = false;

    wanted wanted_;
    status_hints hints_;
    std::optional<wanted> reading_;
    bool digesting_ = false;  ///< The rows of `reading_` have all come, and need the connection no more.
    cluster_view known_;
    std::optional<uuid> whole_schema_version_;  ///< When the whole schema was last read.

    io::timer round_timer_{[this] { start_round(); }};
    refresh_schedule schedule_;
};

}  // namespace cql::detail
