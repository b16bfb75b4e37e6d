#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <cql/node.hpp>

#include "io/reactor.hpp"
#include "io/tls/context.hpp"

namespace cql::detail {

/// The way to one shard of a ScyllaDB node: a port that takes the source port, modulo the count, for the
/// shard.
struct shard_door {
    std::uint16_t port = 0;
    std::uint16_t shard = 0;
    std::uint16_t count = 1;
};

/// Where one connection goes.
struct destination {
    static destination of(const node& member) {
        return {member.endpoint, member.advertised, member.gateway, member.contact_name};
    }

    endpoint address;  ///< What it is known by, and dialled unless there is a gateway.
    std::optional<endpoint> advertised;
    std::optional<node_address> gateway;
    std::string contact_name;        ///< The host name that gave `address`, if any.
    std::optional<shard_door> door;  ///< Dialled instead of the port of `address`.
};

/// A session's way of using TLS.
struct tls_settings {
    tls_settings(const tls_options& options, std::vector<std::string> contact_names);

    [[nodiscard]] io::tls::identity identity_of(const destination& target, const inet& dialled) const;

    mutable io::tls::context context;
    std::vector<std::string> names;  ///< Those that any node may have; the first is the usual one for SNI.
    bool has_own_name;               ///< The first was configured as such.
    bool has_own_authority;
};

/// Opens streams to a destination: it resolves the name, if there is one, and adds TLS, if there is any.
class dialer {
public:
    /// `listener` hears of each stream, and `on_failed` if a name does not resolve.
    dialer(io::reactor& loop, destination target, std::shared_ptr<const tls_settings> tls,
           io::stream_listener& listener) noexcept
        : loop_{loop}, target_{std::move(target)}, tls_{std::move(tls)}, listener_{listener} {}

    [[nodiscard]] const destination& target() const noexcept { return target_; }
    /// Only once the listener has heard `on_connected`.
    [[nodiscard]] io::stream& stream() const noexcept { return *stream_; }
    /// Replaces the stream, now or once the name is resolved.
    void dial();
    /// For a stream that could not connect. False if there is no other address or source port worth trying.
    bool dial_another_way(std::error_code cause);
    /// Closes the stream, and opens no other.
    void hang_up() noexcept;

private:
    void open(const endpoint& address, std::uint16_t source_port = 0);
    void open_door();
    bool dial_next_address();

    io::reactor& loop_;
    destination target_;
    std::shared_ptr<const tls_settings> tls_;
    io::stream_listener& listener_;
    std::unique_ptr<io::stream> stream_;
    std::vector<inet> untried_;
    int source_ports_tried_ = 0;
    std::shared_ptr<dialer*> resolving_;  ///< Lets a late answer see whether it is still wanted.
};

}  // namespace cql::detail
