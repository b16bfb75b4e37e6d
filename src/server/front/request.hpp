#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <cql/testing/faults.hpp>

#include "protocol/extensions.hpp"
#include "protocol/frame.hpp"
#include "server/engine/plan.hpp"

namespace cql::server {

using testing::request_kind;

/// What QUERY, EXECUTE and BATCH have in common, apart from the values.
struct query_parameters {
    cql::consistency consistency = cql::consistency::any;
    std::optional<cql::consistency> serial_consistency;
    bool skip_metadata = false;
    std::size_t page_size = 0;  ///< 0 turns paging off.
    std::optional<bytes_view> paging_state;
    std::optional<std::int64_t> timestamp;
    std::optional<std::int64_t> now_in_seconds;
};

/// One statement of a BATCH: a text, or else the id of a prepared one.
struct batch_child {
    std::optional<std::string_view> text;
    bytes_view statement_id;
    std::size_t value_count = 0;  ///< Its values follow those of the child before.
};

/// A client's message. It points into the frame, and is reused for the next so as not to allocate.
struct request {
    /// Throws the error to send: `errc::malformed_message` stands for a protocol error.
    void decode(const protocol::frame& message, protocol_version spoken, cql::compression agreed);
    [[nodiscard]] bool has_metadata_ids() const noexcept {
        return version >= protocol_version::v5 || extensions.metadata_ids;
    }

    protocol::extensions extensions;  ///< Of its connection. `decode` leaves them as they are.

    request_kind kind = request_kind::options;
    protocol_version version = protocol_version::v5;
    cql::compression compression = cql::compression::none;
    bool traced = false;
    std::map<std::string, blob> custom_payload;
    bytes_view
        body;  ///< Behind any custom payload. STARTUP, REGISTER and AUTH_RESPONSE are not decoded further.

    std::string_view text;          ///< Of QUERY and PREPARE.
    std::string_view keyspace;      ///< Empty unless it overrides the connection's.
    bytes_view statement_id;        ///< Of EXECUTE.
    bytes_view result_metadata_id;  ///< Of EXECUTE, where there are such ids.
    query_parameters parameters;
    std::vector<detail::cell> values;
    std::vector<std::string_view> value_names;  ///< Empty if the values go by position.
    server::batch_type batch_type = server::batch_type::logged;
    std::vector<batch_child> children;
};

}  // namespace cql::server
