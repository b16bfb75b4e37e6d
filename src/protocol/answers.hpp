#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <cql/detail/page.hpp>
#include <cql/error.hpp>
#include <cql/schema_change.hpp>

#include "protocol/extensions.hpp"
#include "protocol/frame.hpp"

/// What a server sends, decoded. Every function here throws `errc::malformed_message` for bad input.
namespace cql::protocol {

/// The answer to QUERY, EXECUTE or BATCH.
struct executed {
    detail::ref<detail::page> page;
    bytes_view new_metadata_id;  ///< In the page's storage; empty unless the columns changed.
    std::unique_ptr<schema_change> changed;
};

/// The answer to PREPARE.
struct prepared {
    blob id;
    blob metadata_id;
    std::vector<column> parameters;
    std::vector<std::uint16_t> key_indexes;         ///< The markers of the partition key, in key order.
    detail::ref<const detail::column_set> columns;  ///< Null if the server names none.
    bool marked_conditional = false;
    bool from_scylla = false;
    bool uses_tablets = false;  ///< Not in the answer: the schema tells.
};

/// READY.
struct accepted {};

struct supported {
    string_multimap options;
};

struct authentication_needed {
    std::string authenticator;
};

/// AUTH_CHALLENGE or AUTH_SUCCESS.
struct authentication_step {
    blob token;
    bool is_success = false;
};

using answer =
    std::variant<executed, error, prepared, accepted, supported, authentication_needed, authentication_step>;

/// Decodes `from` as the answer to a request of the kind `asked`, and refuses a kind that does not fit.
/// `expected_columns`, if given, stand in for skipped metadata, and are shared when it comes unchanged.
[[nodiscard]] answer read_answer(const frame& from, opcode asked, const detail::column_set* expected_columns,
                                 const extensions& agreed = {});

/// A server's opinion of another node.
struct node_notice {
    enum class kind : std::uint8_t { topology_changed, up, down };

    kind is = kind::topology_changed;
    endpoint node;
};

/// `std::monostate` is a kind of event that this driver does not know.
using pushed_event = std::variant<std::monostate, node_notice, schema_change>;

[[nodiscard]] pushed_event read_event(const frame& from);

}  // namespace cql::protocol
