#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <cql/inet.hpp>
#include <cql/uuid.hpp>

namespace cql {

/// Where to connect for a node.
struct node_address {
    node_address(const endpoint& direct) : host{to_string(direct.address)}, port{direct.port} {}
    node_address(std::string host, std::uint16_t port, std::string server_name = {})
        : host{std::move(host)}, port{port}, server_name{std::move(server_name)} {}

    friend bool operator==(const node_address&, const node_address&) = default;

    std::string host;  ///< A name is resolved for each connection.
    std::uint16_t port;
    std::string server_name{};  ///< For TLS's SNI, if it is the node's own.
};

/// A member of the cluster, as one snapshot saw it.
struct node {
    uuid host_id;              ///< Its identity: the address can change.
    cql::endpoint endpoint;    ///< Where the session connects to.
    cql::endpoint advertised;  ///< What the cluster says that is, before any translation.
    std::string datacenter;
    std::string rack;
    std::string release_version;
    bool is_contact_point = false;
    std::string contact_name;  ///< The host name of the contact point that gave `endpoint`, if any.
    /// What the translator gave, if that is more than an address. `endpoint` is then the advertised one.
    std::optional<node_address> gateway;
    std::size_t index = 0;  ///< Its place in that snapshot's `metadata::nodes()`.

    friend bool operator==(const node&, const node&) = default;
};

/// Gets a node with its advertised address, and says where to connect for it.
using address_translator = std::function<node_address(const node&)>;

/// For nodes behind one TLS proxy, which picks the node whose host id is the server name.
[[nodiscard]] address_translator sni_proxy(std::string host, std::uint16_t port);

}  // namespace cql
