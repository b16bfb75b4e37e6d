#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include <cql/error.hpp>

#include "protocol/constants.hpp"
#include "server/engine/plan.hpp"

/// The bodies of the messages that a server sends.
namespace cql::server {

using detail::byte_buffer;

/// A statement's id, or that of a result's metadata.
using digest = std::array<std::byte, 16>;

/// A message to send, whose body is someone else's memory.
struct reply {
    protocol::opcode opcode = protocol::opcode::result;
    bytes_view body;
    std::uint8_t flags = 0;
};

/// How a page describes its columns.
struct page_metadata {
    std::span<const column> columns;
    bool skip = false;
    const digest* new_id = nullptr;  ///< Set if the client's copy is stale. It overrides `skip`.
};

void write_result(byte_buffer& out, const answer& result, const page_metadata& metadata);
void write_prepared(byte_buffer& out, const digest& id, const digest& result_metadata_id,
                    const signature& statement, protocol_version version);
/// The names and types of columns of one table, as metadata has them.
void write_columns(byte_buffer& out, std::span<const column> columns);

/// With the fields that its code has. `statement_id` is for `errc::unprepared`.
void write_error(byte_buffer& out, const server_details& details, protocol_version version,
                 bytes_view statement_id);

void write_supported(byte_buffer& out, protocol_version highest);
/// Such as `4/v4` and `5/v5`.
[[nodiscard]] std::vector<std::string> version_names(protocol_version highest);

/// Something that a node pushes to the clients that registered for its type.
struct event {
    static constexpr std::string_view topology_change = "TOPOLOGY_CHANGE";
    static constexpr std::string_view status_change = "STATUS_CHANGE";
    static constexpr std::string_view schema_change = "SCHEMA_CHANGE";

    /// `change` is such as `NEW_NODE` or `DOWN`.
    event(std::string_view of_type, std::string_view change, const endpoint& node);
    explicit event(const cql::schema_change& change);

    std::string_view type;
    byte_buffer body;
};

}  // namespace cql::server
