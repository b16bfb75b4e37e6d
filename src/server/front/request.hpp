#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <cql/testing/faults.hpp>

#include "protocol/frame.hpp"

namespace cql::server {

using testing::request_kind;

/// What QUERY and EXECUTE have in common, apart from the values.
struct query_parameters {
    cql::consistency consistency = cql::consistency::any;
    bool skip_metadata = false;
    std::size_t page_size = 0;  ///< 0 turns paging off.
    std::optional<bytes_view> paging_state;
    std::optional<std::int64_t> timestamp;
};

/// A client's message. It points into the frame, and is reused for the next so as not to allocate.
struct request {
    /// Throws the error to send: `errc::malformed_message` stands for a protocol error.
    void decode(const protocol::frame& message, protocol_version spoken);

    request_kind kind = request_kind::options;
    protocol_version version = protocol_version::v5;
    bool traced = false;
    bytes_view body;  ///< Behind any custom payload. STARTUP and REGISTER are not decoded further.

    std::string_view text;          ///< Of QUERY and PREPARE.
    std::string_view keyspace;      ///< Empty unless it overrides the connection's.
    bytes_view statement_id;        ///< Of EXECUTE.
    bytes_view result_metadata_id;  ///< Of EXECUTE on v5.
    query_parameters parameters;
    std::vector<detail::cell> values;
    std::vector<std::string_view> value_names;  ///< Empty if the values go by position.
};

}  // namespace cql::server
