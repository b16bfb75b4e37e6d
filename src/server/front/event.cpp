#include "server/front/event.hpp"

#include <array>

#include "protocol/notation.hpp"

namespace cql::server {

using testing::node_event;

std::string_view event::type() const noexcept {
    const auto* const change = std::get_if<node_change>(&news);
    if (!change) return schema_change;
    return change->what == node_event::up || change->what == node_event::down ? status_change
                                                                              : topology_change;
}

detail::byte_buffer event::body(protocol_version version) const {
    static constexpr auto names =
        std::to_array<std::string_view>({"UP", "DOWN", "NEW_NODE", "REMOVED_NODE", "MOVED_NODE"});
    using object = cql::schema_change::object;

    detail::byte_buffer out;
    out.write_string(type());
    if (const auto* const about_node = std::get_if<node_change>(&news)) {
        out.write_string(names.at(static_cast<std::size_t>(about_node->what)));
        protocol::write_endpoint(out, about_node->node);
        return out;
    }
    const auto& change = std::get<cql::schema_change>(news);
    const bool is_routine = change.target == object::function || change.target == object::aggregate;
    if (is_routine && version < protocol_version::v4) {
        // v3 knows none, so Cassandra reports the keyspace as updated, and adds a stray empty name.
        protocol::write_schema_change(out, {.keyspace = change.keyspace});
        out.write_string("");
    } else {
        protocol::write_schema_change(out, change);
    }
    return out;
}

}  // namespace cql::server
