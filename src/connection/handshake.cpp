#include "connection/handshake.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <cql/result.hpp>

#include "connection/login.hpp"
#include "protocol/compression.hpp"
#include "protocol/requests.hpp"
#include "types/lexer.hpp"

namespace cql::detail {
namespace {

/// No error code means "wrong version": Cassandra and ScyllaDB say so in these words.
bool refuses_version(const error& failure) {
    const server_details* const server = failure.server();
    const auto says = [&](std::string_view words) { return server->message.contains(words); };
    return server &&
           (says("Invalid or unsupported protocol version") || says("Beta version of the protocol used"));
}

}  // namespace

void handshake::start() const { ask(protocol::opcode::options, {}, &handshake::on_supported); }

/// A step throws to fail the connection. The connection's own timer limits the whole handshake.
void handshake::ask(protocol::opcode kind, bytes_view body, step next) const {
    link_->call(kind, body, io::duration::max(), [self = *this, next](protocol::answer answer) {
        if (self.link_->is_closed()) return;
        try {
            (self.*next)(answer);
        } catch (const error& failure) {
            self.link_->fail(failure.with_outcome(outcome::not_executed));
        }
    });
}

void handshake::query(std::string_view text, step next) const {
    byte_buffer body;
    protocol::write_query(body, link_->version(), text, {});
    ask(protocol::opcode::query, body.view(), next);
}

/// What is configured, if the node offers it and the version allows it.
compression handshake::choose_compression(const protocol::supported& offer) const {
    const compression wanted = link_->settings_.compression;
    if (wanted == compression::none) return wanted;
    const auto listed = offer.options.find("COMPRESSION");
    const bool offered =
        listed != offer.options.end() &&
        std::ranges::contains(listed->second, std::optional{wanted}, protocol::compression_named);
    if (offered && (wanted != compression::snappy || link_->version() < protocol_version::v5)) return wanted;
    link_->loop().log().warn("not compressing for {}: {} has no {}", to_string(link_->peer()),
                             offered ? "protocol v5" : "the node", protocol::compression_name(wanted));
    return compression::none;
}

void handshake::choose_extensions(const protocol::supported& offer) const {
    const connection_settings& settings = link_->settings_;
    std::vector<std::string_view> malformed;
    link_->extensions_ = protocol::extensions::offered(offer.options, settings.tls != nullptr, malformed);
    for (const std::string_view key : malformed)
        settings.warnings->on_malformed(link_->loop().log(), key, link_->peer());
}

void handshake::on_supported(protocol::answer& answer) const {
    if (const auto* const failure = std::get_if<error>(&answer)) return on_refusal(*failure);
    // Before v5 the answer to STARTUP is compressed already.
    const auto& offer = std::get<protocol::supported>(answer);
    const compression method = choose_compression(offer);
    link_->compression_ = method;
    link_->reader_.set_compression(method);
    choose_extensions(offer);
    byte_buffer body;
    protocol::write_startup(body, method, link_->extensions_);
    ask(protocol::opcode::startup, body.view(), &handshake::on_started);
}

void handshake::on_refusal(const error& refusal) const {
    if (!refuses_version(refusal)) refusal.raise();
    connection_settings& settings = link_->settings_;
    const int refused = static_cast<int>(settings.version);
    if (settings.version_fixed || settings.version == protocol_version::v3) {
        throw error{errc::unsupported_protocol,
                    fmt::format("the node does not speak protocol v{}; {}", refused,
                                settings.version_fixed ? "leave the protocol unset to have it negotiated"
                                                       : "cqlpp needs Cassandra 3.0 or later")};
    }
    // The node may or may not close this socket, so it is never used again.
    settings.version = static_cast<protocol_version>(refused - 1);
    link_->dial();
}

void handshake::on_started(protocol::answer& answer) const {
    if (const auto* const failure = std::get_if<error>(&answer)) return on_refusal(*failure);
    link_->writer_.set_compression(link_->compression_);
    if (link_->version() >= protocol_version::v5) {
        link_->reader_.start_segments();
        link_->writer_.start_segments();
    }
    const auto* const demand = std::get_if<protocol::authentication_needed>(&answer);
    demand ? login::start(*link_, demand->authenticator) : on_logged_in();
}

void handshake::on_logged_in() const {
    if (link_->target().door)
        return query("SELECT host_id FROM system.local WHERE key = 'local'", &handshake::on_host_id);
    if (!link_->settings_.cluster_name) return enter_keyspace();
    query("SELECT cluster_name FROM system.local WHERE key = 'local'", &handshake::on_cluster_name);
}

/// Where ports are forwarded, the shard-aware one may lead to another node than the ordinary one does.
void handshake::on_host_id(protocol::answer& answer) const {
    if (const auto* const failure = std::get_if<error>(&answer)) failure->raise();
    const result local{std::get<protocol::executed>(answer).page};
    if (local.one<std::optional<uuid>>() != link_->record().host_id)
        throw error{errc::wrong_cluster, "another node answers there"};
    enter_keyspace();
}

void handshake::on_cluster_name(protocol::answer& answer) const {
    if (const auto* const failure = std::get_if<error>(&answer)) failure->raise();
    const result local{std::get<protocol::executed>(answer).page};
    const std::string found = local.one<std::optional<std::string>>().value_or("");
    if (const std::string& wanted = *link_->settings_.cluster_name; found != wanted) {
        throw error{errc::wrong_cluster,
                    fmt::format(R"(the node belongs to cluster "{}", not "{}")", found, wanted)};
    }
    enter_keyspace();
}

void handshake::enter_keyspace() const {
    if (link_->settings_.keyspace.empty()) return link_->become_ready();
    query("USE " + quote_name(link_->settings_.keyspace), &handshake::on_keyspace);
}

void handshake::on_keyspace(protocol::answer& answer) const {
    const auto* const failure = std::get_if<error>(&answer);
    if (!failure) return link_->become_ready();
    if (failure->code() != errc::invalid_query) failure->raise();
    throw error{errc::unknown_keyspace,
                fmt::format("keyspace \"{}\" does not exist", link_->settings_.keyspace)};
}

}  // namespace cql::detail
