#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <cql/error.hpp>
#include <cql/testing/options.hpp>

#include "protocol/constants.hpp"
#include "server/front/request.hpp"

/// The bodies of the messages that a server sends.
namespace cql::server {

using detail::byte_buffer;

/// A statement's id, or that of a result's metadata.
using digest = std::array<std::byte, 16>;

/// A message to send. Its parts are someone else's memory.
struct reply {
    protocol::opcode opcode = protocol::opcode::result;
    bytes_view body;
    std::optional<uuid> trace_id;
    std::span<const std::string> warnings;
    const std::map<std::string, blob>* custom_payload = nullptr;

    /// The frame's flags and its whole body, without what `version` has no room for.
    [[nodiscard]] std::uint8_t flags(protocol_version version) const noexcept;
    void write(byte_buffer& out, protocol_version version) const;
};

/// How a page describes its columns.
struct page_metadata {
    std::span<const column> columns;
    protocol_version version = protocol_version::v5;
    bool skip = false;
    const digest* new_id = nullptr;  ///< Set if the client's copy is stale. It overrides `skip`.
};

/// A page that has columns of its own is always sent with them.
void write_result(byte_buffer& out, const answer& result, const page_metadata& metadata);
void write_prepared(byte_buffer& out, const digest& id, const digest& result_metadata_id,
                    const signature& statement, bool is_conditional, const request& asked);
/// The names and types of columns, as metadata has them.
void write_columns(byte_buffer& out, std::span<const column> columns, protocol_version version);

/// With the fields that its code has, or as the nearest error that `version` has. `statement_id` is for
/// `errc::unprepared`.
void write_error(byte_buffer& out, server_details details, protocol_version version, bytes_view statement_id,
                 const protocol::extensions& agreed);

void write_supported(byte_buffer& out, const testing::node_options& node, const protocol::extensions& offer);
/// Such as `4/v4` and `5/v5`.
[[nodiscard]] std::vector<std::string> version_names(protocol_version highest);

}  // namespace cql::server
