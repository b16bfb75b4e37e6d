#include "session/settings.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/asio/asio_runtime.hpp"
#include "protocol/constants.hpp"
#include "session/option_checks.hpp"

namespace cql::detail {
namespace {

constexpr std::uint16_t default_port = 9042;
/// Leaves some stream ids for the driver's own requests.
constexpr std::size_t max_requests_per_connection = 32'000;
constexpr std::size_t max_connections_per_node = 64;
constexpr std::size_t max_io_threads = 1024;

void require(bool holds, std::string_view problem) {
    if (!holds) throw error{errc::bad_config, std::string{problem}};
}

contact_point parse_contact_point(std::string_view text) {
    // What follows a colon may be a password whose host was forgotten.
    const std::string_view shown = text.starts_with('[') ? text : text.substr(0, text.find(':'));
    const auto refuse = [&](std::string_view why) {
        return error{errc::bad_config, fmt::format("contact point \"{}\" {}", shown, why)};
    };
    require(!text.contains('@'),
            "a contact point has an @ in it; give a login to config::credentials, or a URL to the config's "
            "constructor");
    require(text.find_first_of("&=") == text.npos,
            "a contact point has an & or = in it; in a URL, write %40 for an @ in a setting");
    if (text.contains('/')) throw refuse("must be host or host:port; give a URL to the config's constructor");
    if (inet::parse(text)) return {std::string{text}, default_port};

    const bool bracketed = text.starts_with('[');
    const std::size_t host_end = text.find(bracketed ? ']' : ':');
    const std::string_view host = trim(bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end));
    if (host.empty() || (bracketed && (host_end == text.npos || !inet::parse(host)))) {
        throw refuse("must be host, host:port or [IPv6 address]:port");
    }
    const std::string_view rest = host_end == text.npos ? "" : text.substr(host_end + (bracketed ? 1 : 0));
    if (rest.empty()) return {std::string{host}, default_port};

    const auto port = rest.front() == ':' ? parse_integer<std::uint16_t>(trim(rest.substr(1))) : std::nullopt;
    if (!port || *port == 0) throw refuse("must have a port from 1 to 65535");
    return {std::string{host}, *port};
}

}  // namespace

std::vector<contact_point> parse_contact_points(const std::vector<std::string>& hosts) {
    std::vector<contact_point> contacts;
    for (const std::string& entry : hosts) {
        for (const std::string_view host : split(entry, ',')) contacts.push_back(parse_contact_point(host));
    }
    require(!contacts.empty(), "there is no contact point; name at least one node");
    return contacts;
}

connection_settings connection_settings_of(const settings& values,
                                           const std::vector<contact_point>& contacts) {
    std::vector<std::string> names;
    for (const contact_point& each : contacts) {
        if (!inet::parse(each.host)) names.push_back(each.host);
    }
    const bool needs_v4 = values.compression == compression::snappy;
    return {.version = values.protocol.value_or(needs_v4 ? protocol_version::v4 : protocol_version::v5),
            .version_fixed = values.protocol.has_value(),
            .compression = values.compression,
            .keyspace = values.keyspace,
            .connect_timeout = values.connect_timeout,
            .heartbeat_interval = values.heartbeat_interval,
            .max_in_flight = values.requests_per_connection,
            .per_node = values.connections_per_node,
            .tls = values.tls ? std::make_shared<const tls_settings>(*values.tls, std::move(names)) : nullptr,
            .login = values.authenticator
                         ? std::make_shared<const authenticator_factory>(values.authenticator)
                         : nullptr};
}

settings complete_settings(settings given) {
    if (const char* const problem = find_problem({.timeout = given.timeout,
                                                  .page_size = given.page_size,
                                                  .serial_consistency = given.serial_consistency})) {
        throw error{errc::bad_config, problem};
    }
    require(given.connect_timeout.count() > 0, "connect_timeout must be above zero");
    require(given.heartbeat_interval.count() > 0, "heartbeat_interval must be above zero");
    require(given.schema_agreement_timeout.count() > 0, "schema_agreement_timeout must be above zero");
    require(given.slow_query_threshold.value_or(io::duration{}).count() >= 0,
            "slow_query_threshold cannot be negative");
    require(!given.credentials || (!given.credentials->user.empty() && !given.credentials->password.empty()),
            "a login needs both a user and a password");
    require(!given.tls || given.tls->verify != tls_verification::none || given.tls->ca.empty(),
            "the TLS ca has no effect while verification is off");
    require(given.refresh_interval.count() > 0, "refresh_interval must be above zero");
    require(given.retry_budget >= 0 && given.retry_budget <= 100,
            "retry_budget is a fraction of the requests, such as 0.1, and must be from 0 to 100");
    require(given.connections_per_node > 0 && given.connections_per_node <= max_connections_per_node,
            fmt::format("connections_per_node must be from 1 to {}", max_connections_per_node));
    require(given.request_budget > 0, "request_budget must be above zero");
    require(given.max_request_size > 0 && given.max_request_size <= protocol::max_body_size,
            fmt::format("max_request_size must be from 1 to {}", protocol::max_body_size));
    require(given.compression != compression::snappy || given.protocol != protocol_version::v5,
            "protocol v5 has no Snappy; use lz4, or leave the protocol unset");
    require(given.trace_fraction >= 0 && given.trace_fraction <= 1,
            "the fraction of sample_traces must be from 0 to 1");
    require(given.trace_fraction == 0 || given.on_sampled_trace, "sample_traces needs a handler");
    require(given.requests_per_connection > 0 && given.requests_per_connection <= max_requests_per_connection,
            fmt::format("requests_per_connection must be from 1 to {}", max_requests_per_connection));
    require(given.io_threads > 0 && given.io_threads <= max_io_threads,
            fmt::format("io_threads must be from 1 to {}", max_io_threads));
    require(given.busy_poll.count() >= 0, "busy_poll cannot be negative");
    require(given.busy_poll.count() == 0 || !given.runtime,
            "busy_poll is for the session's own threads, and has no effect with a runtime");
    require(given.keyspace.size() <= max_keyspace_size,
            "the keyspace's name is longer than any server allows");
    require(
        !given.load_balancing || given.local_datacenter.empty(),
        "local_datacenter (dc) only applies to the default load balancing; give the name to your own policy "
        "instead, as in dc_aware(name)");

    given.keyspace = std::string{trim(given.keyspace)};
    if (!given.load_balancing)
        given.load_balancing = token_aware(dc_aware(std::string{trim(given.local_datacenter)}));
    if (given.credentials)
        given.authenticator = password_authenticator(
            [login = *given.credentials](const reply_to<credentials>& reply) { reply(login); });
    if (!given.retry) given.retry = default_retry();
    if (!given.reconnection) given.reconnection = exponential_reconnection();
    if (!given.speculation) given.speculation = constant_speculation();
    if (!given.runtime) given.runtime = io::make_asio_runtime(given.busy_poll);
    return given;
}

}  // namespace cql::detail
