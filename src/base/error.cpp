#include <optional>
#include <ostream>

#include <fmt/format.h>

#include <cql/error.hpp>

#include "base/error_codes.hpp"

namespace cql {
namespace {

struct wording {
    std::string_view name;
    std::string_view description;
};

wording wording_of(errc code) noexcept {
    switch (code) {
        case errc::bad_config: return {"bad_config", "bad configuration"};
        case errc::invalid_argument: return {"invalid_argument", "invalid argument"};
        case errc::unknown_host: return {"unknown_host", "unknown host"};
        case errc::unknown_keyspace: return {"unknown_keyspace", "unknown keyspace"};
        case errc::connect_failed: return {"connect_failed", "cannot connect"};
        case errc::tls_failed: return {"tls_failed", "TLS failed"};
        case errc::unsupported_protocol: return {"unsupported_protocol", "unsupported protocol"};
        case errc::wrong_cluster: return {"wrong_cluster", "node of another cluster"};
        case errc::connection_lost: return {"connection_lost", "connection lost"};
        case errc::malformed_message: return {"malformed_message", "malformed message"};
        case errc::no_node_available: return {"no_node_available", "no node available"};
        case errc::timeout: return {"timeout", "timed out"};
        case errc::overloaded: return {"overloaded", "request budget used up"};
        case errc::cancelled: return {"cancelled", "cancelled"};
        case errc::closed: return {"closed", "session closed"};
        case errc::would_deadlock: return {"would_deadlock", "would deadlock"};
        case errc::wrong_value_count: return {"wrong_value_count", "wrong number of values"};
        case errc::type_mismatch: return {"type_mismatch", "type mismatch"};
        case errc::no_such_column: return {"no_such_column", "no such column"};
        case errc::null_value: return {"null_value", "null value"};
        case errc::bad_value: return {"bad_value", "value does not fit its type"};
        case errc::no_rows: return {"no_rows", "no rows"};
        case errc::too_many_rows: return {"too_many_rows", "too many rows"};
        case errc::more_pages: return {"more_pages", "result has more pages"};
        case errc::statement_changed: return {"statement_changed", "prepared statement changed"};
        case errc::schema_conflict: return {"schema_conflict", "the schema conflicts with the model"};
        case errc::not_traced: return {"not_traced", "not traced"};
        case errc::not_conditional: return {"not_conditional", "not a conditional write"};
        case errc::bad_cursor: return {"bad_cursor", "bad cursor"};
        case errc::request_too_large: return {"request_too_large", "request too large"};
        case errc::user_exception: return {"user_exception", "exception from application code"};
        case errc::bad_checkpoint: return {"bad_checkpoint", "bad checkpoint"};
        case errc::server_error: return {"server_error", "server error"};
        case errc::protocol_error: return {"protocol_error", "protocol error"};
        case errc::bad_credentials: return {"bad_credentials", "bad credentials"};
        case errc::unavailable: return {"unavailable", "too few replicas available"};
        case errc::server_overloaded: return {"server_overloaded", "node overloaded"};
        case errc::bootstrapping: return {"bootstrapping", "node still joining"};
        case errc::truncate_error: return {"truncate_error", "truncation failed"};
        case errc::write_timeout: return {"write_timeout", "write timeout"};
        case errc::read_timeout: return {"read_timeout", "read timeout"};
        case errc::read_failure: return {"read_failure", "read failure"};
        case errc::function_failure: return {"function_failure", "function failure"};
        case errc::write_failure: return {"write_failure", "write failure"};
        case errc::cdc_write_failure: return {"cdc_write_failure", "change data capture write failure"};
        case errc::cas_write_unknown: return {"cas_write_unknown", "conditional write of unknown outcome"};
        case errc::syntax_error: return {"syntax_error", "syntax error"};
        case errc::unauthorized: return {"unauthorized", "unauthorized"};
        case errc::invalid_query: return {"invalid_query", "invalid query"};
        case errc::config_error: return {"config_error", "invalid schema options"};
        case errc::already_exists: return {"already_exists", "already exists"};
        case errc::unprepared: return {"unprepared", "statement not prepared"};
        case errc::rate_limited: return {"rate_limited", "partition over its rate limit"};
    }
    return {};
}

std::string_view describe(errc code) noexcept { return wording_of(code).description; }

class category final : public std::error_category {
public:
    [[nodiscard]] const char* name() const noexcept override { return "cql"; }
    [[nodiscard]] std::string message(int value) const override {
        const std::string_view known = describe(static_cast<errc>(value));
        return std::string{known.empty() ? "unknown error" : known};
    }
};

errc code_of(const server_details& details) noexcept {
    if (details.code < 0 || details.code > UINT16_MAX) return errc::server_error;
    const errc code = detail::from_wire_code(details.code);
    return describe(code).empty() ? errc::server_error : code;
}

/// Their messages have a codec's own words, and names of columns, which can hold literals.
bool is_about_values(errc code) noexcept {
    return code == errc::wrong_value_count || code == errc::type_mismatch || code == errc::no_such_column ||
           code == errc::null_value || code == errc::bad_value;
}

/// Only errors that a server raises before it does any work prove that nothing happened.
outcome outcome_of(errc code) noexcept {
    switch (code) {
        case errc::protocol_error:
        case errc::bad_credentials:
        case errc::unavailable:
        case errc::bootstrapping:
        case errc::syntax_error:
        case errc::unauthorized:
        case errc::invalid_query:
        case errc::config_error:
        case errc::already_exists:
        case errc::unprepared: return outcome::not_executed;
        default: return outcome::unknown;
    }
}

}  // namespace

std::string_view to_string(errc code) noexcept { return wording_of(code).name; }

const std::error_category& error_category() noexcept {
    // Never destroyed, because a loop's thread may still use it while the program exits.
    static const union immortal {
        category value;
        constexpr immortal() : value{} {}
        ~immortal() {}
    } instance;
    return instance.value;
}

struct error::data {
    errc code;
    cql::outcome outcome;
    std::string message;
    std::optional<server_details> server;
    std::exception_ptr cause;
    std::vector<node_failure> attempts;
    std::string what;

    /// The message, then each attempt's node and, where it differs, its failure.
    [[nodiscard]] std::string text(bool for_log) const {
        const bool foreign = server || cause || is_about_values(code);
        std::string all = for_log && foreign ? std::string{describe(code)} : message;
        for (std::string_view lead = " (tried "; const auto& [node, failure] : attempts) {
            all.append(lead).append(to_string(node));
            if (failure.data_->message != message) all.append(": ").append(failure.data_->text(for_log));
            lead = "; ";
        }
        if (!attempts.empty()) all += ')';
        return all;
    }
};

error::error(data content) {
    content.what = content.text(false);
    data_ = std::make_shared<const data>(std::move(content));
}

error::error(errc code, std::string message, cql::outcome outcome)
    : error{data{.code = code, .outcome = outcome, .message = std::move(message)}} {}

error::error(server_details details)
    : error{data{.code = code_of(details),
                 .outcome = outcome_of(code_of(details)),
                 .message = fmt::format("{}: {}", describe(code_of(details)), details.message),
                 .server = std::move(details)}} {}

error::~error() = default;

error error::from_current_exception() {
    std::string message = "an exception that is not a std::exception";
    try {
        throw;
    } catch (const error& ours) {
        return ours;
    } catch (const std::exception& other) {
        message = other.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the default message is all there is to say
    }
    return error{data{.code = errc::user_exception,
                      .outcome = outcome::unknown,
                      .message = std::move(message),
                      .cause = std::current_exception()}};
}

std::error_code error::code() const noexcept { return data_->code; }
const char* error::what() const noexcept { return data_->what.c_str(); }
std::string error::redacted() const { return data_->text(true); }
outcome error::outcome() const noexcept { return data_->outcome; }
const server_details* error::server() const noexcept { return data_->server ? &*data_->server : nullptr; }
std::span<const node_failure> error::attempts() const noexcept { return data_->attempts; }

error error::with_outcome(cql::outcome outcome) const {
    data changed = *data_;
    changed.outcome = outcome;
    return error{std::move(changed)};
}

error error::with_attempts(std::vector<node_failure> attempts) const {
    data changed = *data_;
    changed.attempts = std::move(attempts);
    return error{std::move(changed)};
}

void error::raise() const {
    if (data_->cause) std::rethrow_exception(data_->cause);
    throw *this;
}

std::ostream& operator<<(std::ostream& out, const error& failure) { return out << failure.what(); }

}  // namespace cql
