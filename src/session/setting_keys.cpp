#include "session/setting_keys.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/durations.hpp"
#include "base/text.hpp"
#include "protocol/compression.hpp"

namespace cql::detail {
namespace {

using expectation = const char*;

constexpr std::array<std::string_view, 3> verifications{"full", "chain", "none"};

expectation parse_into(std::string& target, std::string_view text) {
    target = text;
    return nullptr;
}

template <std::integral T>
expectation parse_into(T& target, std::string_view text) {
    const auto number = parse_integer<T>(text);
    target = number.value_or(target);
    return number ? nullptr : "a whole number";
}

expectation parse_into(double& target, std::string_view text) {
    const auto number = parse_double(text);
    target = number.value_or(target);
    return number ? nullptr : "a number, such as 0.1";
}

expectation parse_into(std::chrono::nanoseconds& target, std::string_view text) {
    const auto span = parse_duration(text);
    target = span.value_or(target);
    return span ? nullptr : "a whole number with a unit, such as 2s or 500ms";
}

expectation parse_into(consistency& target, std::string_view text) {
    for (auto level = consistency::any; level <= consistency::local_one;
         level = static_cast<consistency>(static_cast<int>(level) + 1)) {
        if (!equals_ignoring_case(to_string(level), text)) continue;
        target = level;
        return nullptr;
    }
    return "a consistency level, such as local_quorum or one";
}

expectation parse_into(std::optional<protocol_version>& target, std::string_view text) {
    if (text.starts_with('v') || text.starts_with('V')) text.remove_prefix(1);
    if (text != "3" && text != "4" && text != "5") return "3, 4 or 5";
    target = static_cast<protocol_version>(text.front() - '0');
    return nullptr;
}

expectation parse_into(compression& target, std::string_view text) {
    const auto method = protocol::compression_named(text);
    target = method.value_or(target);
    return method ? nullptr : "lz4, snappy or none";
}

expectation parse_into(bool& target, std::string_view text) {
    target = equals_ignoring_case(text, "true");
    return target || equals_ignoring_case(text, "false") ? nullptr : "true or false";
}

expectation parse_into(std::optional<std::vector<std::string>>& target, std::string_view text) {
    const std::vector<std::string_view> names = split(text, ',');
    target.emplace(names.begin(), names.end());
    return nullptr;
}

expectation parse_into(std::optional<std::chrono::nanoseconds>& target, std::string_view text) {
    return parse_into(target.emplace(), text);
}

expectation parse_into(pem& target, std::string_view text) {
    target = {.path = std::string{text}};
    return text.empty() ? "the path of a file" : nullptr;
}

expectation parse_into(tls_verification& target, std::string_view text) {
    const std::optional<std::size_t> found = find_name(verifications, text, std::identity{});
    target = static_cast<tls_verification>(found.value_or(0));
    return found ? nullptr : "full, chain or none";
}

std::string spell(const auto& value) { return fmt::to_string(value); }
std::string spell(std::chrono::nanoseconds value) { return format_duration(value); }
std::string spell(consistency value) { return to_lower(to_string(value)); }
std::string spell(protocol_version value) { return fmt::to_string(static_cast<int>(value)); }
std::string spell(compression value) { return std::string{protocol::compression_name(value)}; }
std::string spell(tls_verification value) {
    return std::string{verifications.at(static_cast<std::size_t>(value))};
}
std::string spell(const pem& value) {
    return value.content.empty() && !value.has_pem_as_path() ? value.path : "***";
}
std::string spell(const std::vector<std::string>& value) {
    return value.empty() ? "," : fmt::to_string(fmt::join(value, ","));
}
template <class T>
std::string spell(const std::optional<T>& value) {
    return value ? spell(*value) : "";
}

template <auto Setting>
constexpr setting_key key(std::string_view name) {
    return {name, [](settings& values, std::string_view text) { return parse_into(values.*Setting, text); },
            [](const settings& values) { return spell(values.*Setting); }};
}

template <auto Setting>
constexpr setting_key tls_key(std::string_view name) {
    return {name,
            [](settings& values, std::string_view text) { return parse_into((*values.tls).*Setting, text); },
            [](const settings& values) { return spell((*values.tls).*Setting); }};
}

constexpr setting_key key_password{
    "tls_key_password", tls_key<&tls_options::key_password>({}).parse,
    [](const settings& values) { return std::string{values.tls->key_password.empty() ? "" : "***"}; }};

constexpr std::array keys{
    key<&settings::local_datacenter>("dc"),
    key<&settings::protocol>("protocol"),
    key<&settings::compression>("compression"),
    key<&settings::schema_keyspaces>("schema_keyspaces"),
    key<&settings::idempotent>("idempotent"),
    key<&settings::consistency>("consistency"),
    key<&settings::serial_consistency>("serial_consistency"),
    key<&settings::page_size>("page_size"),
    key<&settings::timeout>("timeout"),
    key<&settings::connect_timeout>("connect_timeout"),
    key<&settings::heartbeat_interval>("heartbeat_interval"),
    key<&settings::schema_agreement_timeout>("schema_agreement_timeout"),
    key<&settings::refresh_interval>("refresh_interval"),
    key<&settings::connect_in_background>("connect_in_background"),
    key<&settings::retry_budget>("retry_budget"),
    key<&settings::connections_per_node>("connections_per_node"),
    key<&settings::request_budget>("request_budget"),
    key<&settings::max_request_size>("max_request_size"),
    key<&settings::requests_per_connection>("requests_per_connection"),
    key<&settings::io_threads>("io_threads"),
    key<&settings::busy_poll>("busy_poll"),
    key<&settings::slow_query_threshold>("slow_query_threshold"),
    tls_key<&tls_options::ca>("tls_ca"),
    tls_key<&tls_options::certificate>("tls_certificate"),
    tls_key<&tls_options::key>("tls_key"),
    tls_key<&tls_options::server_name>("tls_server_name"),
    tls_key<&tls_options::verify>("tls_verify"),
    key_password,
};

}  // namespace

std::span<const setting_key> setting_keys() noexcept { return keys; }

}  // namespace cql::detail
