#pragma once

#include "connection/connection.hpp"

namespace cql::detail {

/// Takes a connection from an open socket to ready: agrees on a version, compression and extensions, starts
/// up, logs in, checks that the node is in the right cluster, and enters the keyspace. One request is in
/// flight at a time.
class handshake {
public:
    explicit handshake(connection& opening) noexcept : link_{&opening} {}

    void start() const;
    void on_logged_in() const;

private:
    using step = void (handshake::*)(protocol::answer&) const;

    void ask(protocol::opcode kind, bytes_view body, step next) const;
    void query(std::string_view text, step next) const;

    [[nodiscard]] compression choose_compression(const protocol::supported& offer) const;
    void choose_extensions(const protocol::supported& offer) const;
    void on_supported(protocol::answer& answer) const;
    void on_started(protocol::answer& answer) const;
    void on_host_id(protocol::answer& answer) const;
    void on_cluster_name(protocol::answer& answer) const;
    void enter_keyspace() const;
    void on_keyspace(protocol::answer& answer) const;
    void on_refusal(const error& refusal) const;

    ref<connection> link_;
};

}  // namespace cql::detail
