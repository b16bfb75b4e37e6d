#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <cql/consistency.hpp>
#include <cql/detail/bytes.hpp>
#include <cql/error.hpp>

namespace cql::testing {

enum class request_kind : std::uint8_t { options, startup, register_events, query, prepare, execute };

/// A request as a node decoded it.
struct received_request {
    std::size_t node = 0;
    std::size_t connection = 0;  ///< Unique in the cluster.
    request_kind kind = request_kind::options;
    std::string text;  ///< The CQL, also of an `execute`, if any node has ever prepared it.
    cql::consistency consistency = cql::consistency::any;  ///< Of a `query` or `execute`.
    std::optional<std::int64_t> timestamp;                 ///< The client's default, in microseconds.
    protocol_version version = protocol_version::v5;
    std::chrono::steady_clock::time_point at;  ///< In virtual time, if the cluster runs in it.
};

/// Which requests a fault hits. Whatever is left out matches all.
struct fault_match {
    std::optional<std::size_t> node;
    std::optional<request_kind> kind;
    std::string text_contains;
    std::optional<std::size_t> times;  ///< Only the first so many that match.
};

/// Does not apply the request, and answers with any error and its fields.
struct reply_error {
    server_details details;
};

/// Applies the request, and keeps its answer until `release_held()`.
struct hold {};

/// Closes the connection instead of answering.
struct close_connection {
    bool apply = false;  ///< Whether the request takes effect first.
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

using fault_action = std::variant<reply_error, hold, close_connection, reply_raw, send_bytes>;

/// A rule. Of those that match a request, the one that was added first applies.
struct fault {
    fault_match when;
    fault_action action;
};

}  // namespace cql::testing
