#pragma once

#include <cstdint>
#include <variant>

#include <cql/node.hpp>
#include <cql/schema_change.hpp>

namespace cql {

/// A node joined or left the cluster or has a new address, or the session gained or lost its connection to
/// one.
struct node_change {
    enum class verb : std::uint8_t { added, removed, up, down, moved };

    verb change = verb::added;
    cql::node node;
};

/// What `session::on_event` delivers.
using event = std::variant<node_change, schema_change>;

}  // namespace cql
