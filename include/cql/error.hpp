#pragma once

#include <cstdint>
#include <exception>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <cql/consistency.hpp>
#include <cql/inet.hpp>

namespace cql {

/// Why something failed. `error.code() == cql::errc::timeout` works.
enum class errc : std::int32_t {
    // Found by the driver.
    bad_config = 1,
    invalid_argument,
    unknown_host,
    unknown_keyspace,
    connect_failed,
    tls_failed,
    unsupported_protocol,
    wrong_cluster,
    connection_lost,
    malformed_message,
    no_node_available,
    timeout,
    overloaded,
    cancelled,
    closed,
    would_deadlock,
    wrong_value_count,
    type_mismatch,
    no_such_column,
    null_value,
    bad_value,
    no_rows,
    too_many_rows,
    more_pages,
    statement_changed,
    schema_conflict,
    not_traced,
    not_conditional,
    bad_cursor,
    request_too_large,
    user_exception,
    bad_checkpoint,

    // Sent by a server: 0x10000 plus the protocol's code.
    server_error = 0x10000,
    protocol_error = 0x1000A,
    bad_credentials = 0x10100,
    unavailable = 0x11000,
    server_overloaded = 0x11001,
    bootstrapping = 0x11002,
    truncate_error = 0x11003,
    write_timeout = 0x11100,
    read_timeout = 0x11200,
    read_failure = 0x11300,
    function_failure = 0x11400,
    write_failure = 0x11500,
    cdc_write_failure = 0x11600,
    cas_write_unknown = 0x11700,
    syntax_error = 0x12000,
    unauthorized = 0x12100,
    invalid_query = 0x12200,
    config_error = 0x12300,
    already_exists = 0x12400,
    unprepared = 0x12500,
    rate_limited = 0x1F000,  ///< ScyllaDB's, whichever code the node has for it.
};

/// The enumerator's name, such as `write_timeout`.
[[nodiscard]] std::string_view to_string(errc code) noexcept;
[[nodiscard]] const std::error_category& error_category() noexcept;
[[nodiscard]] inline std::error_code make_error_code(errc code) noexcept {
    return {static_cast<int>(code), error_category()};
}

/// Whether a failed request can have changed anything.
enum class outcome : std::uint8_t {
    not_executed,  ///< It certainly had no effect, and is safe to send again.
    unknown,       ///< It may have been applied, or may be yet.
};

/// What a server said in an ERROR message. Fields that its code does not carry keep their defaults.
struct server_details {
    struct replica_failure {
        inet address;
        std::uint16_t reason = 0;
    };

    std::int32_t code = 0;  ///< The protocol's, also when `errc` has no name for it.
    std::string message{};
    cql::consistency consistency = cql::consistency::any;
    std::int32_t required = 0;                ///< Replicas that the consistency level needs.
    std::int32_t alive = 0;                   ///< Replicas known to be up (`unavailable`).
    std::int32_t received = 0;                ///< Replicas that answered.
    std::int32_t failed = 0;                  ///< Replicas that failed.
    std::vector<replica_failure> failures{};  ///< Which, and why (protocol v5).
    bool data_present = false;
    std::string write_type{};  ///< Such as `SIMPLE`, `BATCH_LOG` or `CAS`.
    std::uint16_t contentions = 0;
    std::string keyspace{};
    std::string name{};  ///< The table that exists, or the function that failed.
    std::vector<std::string> argument_types{};
    blob statement_id{};                  ///< The one that the node does not know (`unprepared`).
    bool limited_write = false;           ///< And not a read (`rate_limited`).
    bool limited_by_coordinator = false;  ///< And not by replicas.
    std::vector<std::string> warnings{};
};

struct node_failure;

/// Every failure of the library, whether thrown or held by an `expected`. Immutable and cheap to copy.
class error : public std::exception {
public:
    error(errc code, std::string message, cql::outcome outcome = cql::outcome::not_executed);
    /// The error that `details` describes.
    explicit error(server_details details);
    error(const error&) = default;  // Also serves as the move, so that no error is ever empty.
    error& operator=(const error&) = default;
    ~error() override;

    /// The exception being handled: itself if it is an `error`, and otherwise an `errc::user_exception`
    /// that `raise` turns back into the original.
    [[nodiscard]] static error from_current_exception();

    [[nodiscard]] std::error_code code() const noexcept;
    /// What failed, where, and what to do about it. May quote the server, which may quote the statement.
    [[nodiscard]] const char* what() const noexcept override;
    /// The same without anything that a server or the application wrote: fit for a log.
    [[nodiscard]] std::string redacted() const;
    /// Over all attempts.
    [[nodiscard]] cql::outcome outcome() const noexcept;
    /// Null unless a server sent this error.
    [[nodiscard]] const server_details* server() const noexcept;
    /// Each node that was tried, in order, with its failure.
    [[nodiscard]] std::span<const node_failure> attempts() const noexcept;

    [[nodiscard]] error with_outcome(cql::outcome outcome) const;
    [[nodiscard]] error with_attempts(std::vector<node_failure> attempts) const;

    [[noreturn]] void raise() const;

private:
    struct data;
    explicit error(data content);

    std::shared_ptr<const data> data_;
};

/// Writes `what()`.
std::ostream& operator<<(std::ostream& out, const error& failure);

struct node_failure {
    endpoint node;
    cql::error error;
};

}  // namespace cql

template <>
struct std::is_error_code_enum<cql::errc> : std::true_type {};
