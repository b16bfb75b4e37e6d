#pragma once

#include <string_view>
#include <variant>

#include <cql/schema_change.hpp>
#include <cql/testing/faults.hpp>

namespace cql::server {

struct node_change {
    testing::node_event what;
    endpoint node;
};

/// Something that a node pushes to the clients that registered for its type.
struct event {
    static constexpr std::string_view topology_change = "TOPOLOGY_CHANGE";
    static constexpr std::string_view status_change = "STATUS_CHANGE";
    static constexpr std::string_view schema_change = "SCHEMA_CHANGE";

    std::variant<node_change, cql::schema_change> news;

    /// One of the three names above.
    [[nodiscard]] std::string_view type() const noexcept;
    /// Of the EVENT message.
    [[nodiscard]] detail::byte_buffer body(protocol_version version) const;
};

}  // namespace cql::server
