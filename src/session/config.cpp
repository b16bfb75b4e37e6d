#include <cql/config.hpp>

namespace cql {

config& config::contact_points(std::vector<std::string> hosts) {
    values_.contact_points = std::move(hosts);
    return *this;
}

config& config::keyspace(std::string name) {
    values_.keyspace = std::move(name);
    return *this;
}

config& config::local_datacenter(std::string name) {
    values_.local_datacenter = std::move(name);
    return *this;
}

config& config::translate_address(address_translator translator) {
    values_.translate_address = std::move(translator);
    return *this;
}

config& config::tls(tls_options options) {
    values_.tls = std::move(options);
    return *this;
}

config& config::credentials(std::string user, std::string password) {
    values_.authenticator = nullptr;
    values_.credentials = cql::credentials{std::move(user), std::move(password)};
    return *this;
}

config& config::credentials(credentials_provider provider) {
    return authenticator(password_authenticator(std::move(provider)));
}

config& config::authenticator(authenticator_factory mechanism) {
    values_.credentials.reset();
    values_.authenticator = std::move(mechanism);
    return *this;
}

config& config::connect_in_background(bool on) {
    values_.connect_in_background = on;
    return *this;
}

config& config::protocol(protocol_version version) {
    values_.protocol = version;
    return *this;
}

config& config::compression(cql::compression method) {
    values_.compression = method;
    return *this;
}

config& config::schema_keyspaces(std::vector<std::string> names) {
    values_.schema_keyspaces = std::move(names);
    return *this;
}

config& config::idempotent(bool harmless) {
    values_.idempotent = harmless;
    return *this;
}

config& config::consistency(cql::consistency level) {
    values_.consistency = level;
    return *this;
}

config& config::serial_consistency(cql::consistency level) {
    values_.serial_consistency = level;
    return *this;
}

config& config::page_size(std::int32_t rows) {
    values_.page_size = rows;
    return *this;
}

config& config::timeout(std::chrono::nanoseconds limit) {
    values_.timeout = limit;
    return *this;
}

config& config::connect_timeout(std::chrono::nanoseconds limit) {
    values_.connect_timeout = limit;
    return *this;
}

config& config::heartbeat_interval(std::chrono::nanoseconds idle) {
    values_.heartbeat_interval = idle;
    return *this;
}

config& config::refresh_interval(std::chrono::nanoseconds interval) {
    values_.refresh_interval = interval;
    return *this;
}

config& config::schema_agreement_timeout(std::chrono::nanoseconds limit) {
    values_.schema_agreement_timeout = limit;
    return *this;
}

config& config::request_budget(std::size_t bytes) {
    values_.request_budget = bytes;
    return *this;
}

config& config::max_request_size(std::size_t bytes) {
    values_.max_request_size = bytes;
    return *this;
}

config& config::requests_per_connection(std::size_t count) {
    values_.requests_per_connection = count;
    return *this;
}

config& config::connections_per_node(std::size_t count) {
    values_.connections_per_node = count;
    return *this;
}

config& config::io_threads(std::size_t count) {
    values_.io_threads = count;
    return *this;
}

config& config::busy_poll(std::chrono::nanoseconds limit) {
    values_.busy_poll = limit;
    return *this;
}

config& config::load_balancing(policy_factory<load_balancing_policy> policy) {
    values_.load_balancing = std::move(policy);
    return *this;
}

config& config::retry(policy_factory<retry_policy> policy) {
    values_.retry = std::move(policy);
    return *this;
}

config& config::reconnection(policy_factory<reconnection_policy> policy) {
    values_.reconnection = std::move(policy);
    return *this;
}

config& config::speculation(policy_factory<speculation_policy> policy) {
    values_.speculation = std::move(policy);
    return *this;
}

config& config::retry_budget(double fraction) {
    values_.retry_budget = fraction;
    return *this;
}

config& config::sample_traces(double fraction, std::function<void(const trace&)> handler) {
    values_.on_sampled_trace = std::move(handler);
    values_.trace_fraction = fraction;
    return *this;
}

config& config::observer(request_observer on_request) {
    values_.observer = std::move(on_request);
    return *this;
}

config& config::slow_query_threshold(std::chrono::nanoseconds limit) {
    values_.slow_query_threshold = limit;
    return *this;
}

config& config::logger(std::shared_ptr<spdlog::logger> sink) {
    values_.logger = std::move(sink);
    return *this;
}

config& config::runtime(std::shared_ptr<io::runtime> loops) {
    values_.runtime = std::move(loops);
    return *this;
}

}  // namespace cql
