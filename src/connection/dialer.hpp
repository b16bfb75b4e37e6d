#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <cql/node.hpp>

#include "io/reactor.hpp"
#include "io/tls/context.hpp"

namespace cql::detail {

/// Where one connection goes.
struct destination {
    static destination of(const node& member) {
        return {member.endpoint, member.advertised, member.gateway, member.contact_name};
    }

    endpoint address;  ///< What it is known by, and dialled unless there is a gateway.
    std::optional<endpoint> advertised;
    std::optional<node_address> gateway;
    std::string contact_name;  ///< The host name that gave `address`, if any.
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
    /// For a stream that could not connect. False if the name has no more addresses.
    bool dial_next_address();
    /// Closes the stream, and opens no other.
    void hang_up() noexcept;

private:
    void open(const endpoint& address);

    io::reactor& loop_;
    destination target_;
    std::shared_ptr<const tls_settings> tls_;
    io::stream_listener& listener_;
    std::unique_ptr<io::stream> stream_;
    std::vector<inet> untried_;
    std::shared_ptr<dialer*> resolving_;  ///< Lets a late answer see whether it is still wanted.
};

}  // namespace cql::detail
