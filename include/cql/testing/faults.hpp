#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <cql/column.hpp>
#include <cql/consistency.hpp>
#include <cql/detail/bytes.hpp>
#include <cql/error.hpp>
#include <cql/wire.hpp>

namespace cql::testing {

enum class request_kind : std::uint8_t {
    options,
    startup,
    register_events,
    query,
    prepare,
    execute,
    batch,
    auth_response
};

/// A request as a node decoded it. What its kind does not carry keeps its default.
struct received_request {
    std::size_t node = 0;
    std::size_t connection = 0;  ///< Unique in the cluster.
    std::size_t shard = 0;
    request_kind kind = request_kind::options;
    std::string text;                   ///< The CQL, also of an `execute`, if any node has ever prepared it.
    std::vector<std::string> children;  ///< The same for each statement of a `batch`.
    /// In the order they were sent, for a `batch` those of all its statements. Null and unset are empty.
    std::vector<std::optional<blob>> values;
    cql::consistency consistency = cql::consistency::any;
    std::optional<cql::consistency> serial_consistency;
    std::optional<std::int64_t> timestamp;  ///< The client's default, in microseconds.
    std::optional<std::int64_t> now_in_seconds;
    std::size_t page_size = 0;  ///< 0 if paging is off.
    blob paging_state;
    std::string keyspace;  ///< The request's own, not the connection's.
    std::map<std::string, blob> custom_payload;
    bool traced = false;
    bool skip_metadata = false;
    protocol_version version = protocol_version::v5;
    cql::compression compression = cql::compression::none;  ///< What its connection has agreed on.
    std::chrono::steady_clock::time_point at;               ///< In virtual time, if the cluster runs in it.
};

/// Which requests a fault hits. Whatever is left out matches all.
struct fault_match {
    std::optional<std::size_t> node{};
    std::optional<request_kind> kind{};
    std::string text_contains{};         ///< A batch matches if any of its statements does.
    std::optional<std::size_t> times{};  ///< Only so many of those that match.
    std::size_t skip = 0;                ///< So many that match pass first, and do not count for `times`.
    /// A `query` or `execute` that asks for this page; the first is 1. One whose paging state came from
    /// `reply_rows` asks for page 2.
    std::optional<std::size_t> page{};
};

/// Does not apply the request, and answers with any error and its fields. A client whose protocol version
/// lacks the error gets what Cassandra sends in its place.
struct reply_error {
    server_details details;
};

/// Applies the request, and keeps its answer until `release_held()`.
struct hold {};

/// Applies the request, and answers later.
struct delay {
    std::chrono::nanoseconds duration{};
};

/// Applies the request, and never answers it.
struct drop_reply {};

/// Closes the connection instead of answering.
struct close_connection {
    bool apply = false;  ///< Whether the request takes effect first.
};

/// From this request on, the connection stays open and is read, but applies and sends nothing.
struct go_silent {};

/// The connection stops at this request and leaves its socket unread, so that the client's writes back up.
/// After `release_held()` it serves the request and goes on.
struct stop_reading {};

/// Applies the request, and flips the lowest bit of one byte of its answer as that goes on the wire.
struct corrupt_reply {
    std::size_t offset = 0;  ///< From the start of the frame or, on v5, segment. It wraps around.
};

/// Does not apply the request, and answers with these rows, always with their metadata.
struct reply_rows {
    std::vector<cql::column> columns;
    std::vector<std::vector<std::optional<blob>>> rows{};
    blob paging_state{};  ///< Empty for the last page.
};

/// Answers a read with no rows, and a paging state that resumes where the request would have started.
/// Any other request is served as usual.
struct empty_page {};

/// Serves the request, and adds these to its answer, except on v3, which has no room for them.
struct decorate_reply {
    std::vector<std::string> warnings{};
    std::map<std::string, blob> custom_payload{};
};

/// Does not apply the request, and answers with a well-framed message that has any opcode and body.
struct reply_raw {
    std::uint8_t opcode = 0;
    blob body;
};

/// Does not apply the request, and puts `bytes` on the socket as they are.
struct send_bytes {
    blob bytes;
};

using fault_action =
    std::variant<reply_error, hold, delay, drop_reply, close_connection, go_silent, stop_reading,
                 corrupt_reply, reply_rows, empty_page, decorate_reply, reply_raw, send_bytes>;

/// A rule. Of those that match a request, the one that was added first applies.
struct fault {
    fault_match when{};
    fault_action action;
};

/// What a node can push about another.
enum class node_event : std::uint8_t { up, down, added, removed, moved };

}  // namespace cql::testing
