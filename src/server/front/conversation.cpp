#include "server/front/conversation.hpp"

#include "base/error_codes.hpp"
#include "base/text.hpp"
#include "protocol/compression.hpp"
#include "protocol/notation.hpp"
#include "server/front/event.hpp"
#include "server/front/scylla.hpp"
#include "server/rejection.hpp"

namespace cql::server {

using protocol::opcode;

const request& conversation::decode(const protocol::frame& message) {
    if (version_ != protocol_version{message.header.version}) agree_on_version(message.header.version);
    request_.decode(message, *version_, compression_);
    return request_;
}

void conversation::agree_on_version(std::uint8_t version_byte) {
    const protocol_version asked{version_byte};
    if (version_byte & protocol::response_bit)
        reject(errc::protocol_error, "A client must not send a response");
    if (asked < protocol_version::v3 || asked > highest()) {
        // Clients step down when they see these words.
        reject(errc::protocol_error,
               "Invalid or unsupported protocol version ({}); supported versions are ({})", version_byte,
               detail::join(version_names(highest()), std::identity{}));
    }
    if (started_) {
        reject(errc::protocol_error,
               "Invalid message version. Got {} but previous messages on this connection had version {}",
               version_byte, static_cast<int>(version()));
    }
    version_ = asked;
}

std::pair<protocol_version, protocol::stream_id> conversation::address_refusal(
    const protocol::frame_header& refused) const noexcept {
    const protocol_version asked{refused.version};
    if (started_ || version_ == asked) return {version(), refused.stream};
    if (options_.refuses_in_own_version) return {highest(), 0};
    const bool is_known = asked >= protocol_version::v3 && asked <= protocol_version::v5;
    return {is_known ? asked : highest(), refused.stream};
}

reply conversation::answer(const request& incoming, coordinator::rows wanted) {
    if (incoming.kind == request_kind::options) {
        body_.truncate(0);
        write_supported(body_, options_, offer_);
        return {opcode::supported, body_.view()};
    }
    if (started_ == (incoming.kind == request_kind::startup)) {
        reject(errc::protocol_error, "Unexpected message: {}",
               started_ ? "the connection is already initialized" : "expecting STARTUP or OPTIONS");
    }
    if (awaits_login_ != (incoming.kind == request_kind::auth_response))
        reject(errc::protocol_error, "Unexpected message: {}",
               awaits_login_ ? "expecting AUTH_RESPONSE" : "no login was asked for");
    switch (incoming.kind) {
        case request_kind::startup: return start(incoming.body);
        case request_kind::auth_response: return log_in(incoming.body);
        case request_kind::register_events: register_events(incoming.body); return {opcode::ready};
        default: return node_.serve(incoming, keyspace_, wanted);
    }
}

reply conversation::start(bytes_view options) {
    detail::byte_reader in{options};
    bool has_cql_version = false;
    cql::compression chosen = cql::compression::none;
    const protocol::string_map wanted = protocol::read_string_map(in);
    for (const auto& [name, setting] : wanted) {
        has_cql_version = has_cql_version || detail::equals_ignoring_case(name, "CQL_VERSION");
        if (detail::equals_ignoring_case(name, "COMPRESSION")) chosen = compression_for(setting);
    }
    if (!has_cql_version) reject(errc::protocol_error, "Missing value CQL_VERSION in STARTUP message");
    compression_ = chosen;
    request_.extensions = agree_on(offer_, wanted);
    started_ = true;
    awaits_login_ = login_.has_value();
    if (!awaits_login_) return {opcode::ready};
    body_.truncate(0);
    body_.write_string("org.apache.cassandra.auth.PasswordAuthenticator");
    return {opcode::authenticate, body_.view()};
}

/// SASL PLAIN: an identity to act as, which is ignored, the user and the password, with NULs between them.
reply conversation::log_in(bytes_view response) {
    const std::string_view token = detail::as_text(detail::byte_reader{response}.read_cell().bytes());
    const std::string_view given = token.substr(token.find('\0') + 1);
    if (login_ && (given == token || given != login_->user + '\0' + login_->password))
        reject(errc::bad_credentials, "The user name or the password is incorrect");
    awaits_login_ = false;
    body_.truncate(0);
    body_.write(std::int32_t{-1});
    return {opcode::auth_success, body_.view()};
}

compression conversation::compression_for(std::string_view name) const {
    const std::optional<cql::compression> named = protocol::compression_named(name);
    if (!named || named == cql::compression::none || !options_.offers_compression) {
        reject(errc::protocol_error, "Unknown compression algorithm: {}", name);
    }
    if (named == cql::compression::snappy && version() >= protocol_version::v5) {
        reject(errc::protocol_error, "Snappy compression is not supported in protocol V5");
    }
    return *named;
}

void conversation::register_events(bytes_view types) {
    detail::byte_reader in{types};
    const std::vector<std::string> wanted = protocol::read_string_list(in);
    for (const std::string& type : wanted) {
        if (type != event::topology_change && type != event::status_change && type != event::schema_change) {
            reject(errc::protocol_error, "Invalid value '{}' for Type", type);
        }
    }
    events_.insert_range(wanted);
}

reply conversation::refuse(const server_details& details) {
    body_.truncate(0);
    // Only after a request that was decoded in full can the error be this one, and its ids be valid.
    bytes_view statement_id;
    if (details.code == detail::to_wire_code(errc::unprepared)) {
        statement_id =
            request_.kind == request_kind::batch ? node_.first_unknown(request_) : request_.statement_id;
    }
    write_error(body_, details, version(), statement_id, request_.extensions);
    return {opcode::error, body_.view()};
}

reply conversation::refuse(const std::exception& thrown) {
    const auto* const ours = dynamic_cast<const error*>(&thrown);
    if (ours && ours->server()) return refuse(*ours->server());
    const bool is_clients_fault = ours && ours->code() == errc::malformed_message;
    return refuse(rejection(is_clients_fault ? errc::protocol_error : errc::server_error, thrown.what()));
}

}  // namespace cql::server
