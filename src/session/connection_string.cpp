#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <cql/config.hpp>

#include "base/durations.hpp"
#include "base/text.hpp"
#include "protocol/compression.hpp"
#include "session/settings.hpp"

namespace cql {
namespace {

using detail::settings;

[[noreturn]] void refuse(std::string_view why) {
    throw error{errc::bad_config, fmt::format("bad connection string: {}", why)};
}

/// Each sets `target` from `text`, or returns what it expected.
using expectation = const char*;

expectation parse_into(std::string& target, std::string_view text) {
    target = text;
    return nullptr;
}

template <std::integral T>
expectation parse_into(T& target, std::string_view text) {
    const auto number = detail::parse_integer<T>(text);
    target = number.value_or(target);
    return number ? nullptr : "a whole number";
}

expectation parse_into(double& target, std::string_view text) {
    const auto [end, problem] =
        std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), target);
    return problem == std::errc{} && end == std::to_address(text.end()) ? nullptr : "a number, such as 0.1";
}

expectation parse_into(std::chrono::nanoseconds& target, std::string_view text) {
    const auto span = detail::parse_duration(text);
    target = span.value_or(target);
    return span ? nullptr : "a whole number with a unit, such as 2s or 500ms";
}

expectation parse_into(consistency& target, std::string_view text) {
    for (auto level = consistency::any; level <= consistency::local_one;
         level = static_cast<consistency>(static_cast<int>(level) + 1)) {
        if (!detail::equals_ignoring_case(to_string(level), text)) continue;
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
    target = detail::equals_ignoring_case(text, "true");
    return target || detail::equals_ignoring_case(text, "false") ? nullptr : "true or false";
}

expectation parse_into(std::optional<std::vector<std::string>>& target, std::string_view text) {
    const std::vector<std::string_view> names = detail::split(text, ',');
    target.emplace(names.begin(), names.end());
    return nullptr;
}

struct key {
    std::string_view name;
    expectation (*parse)(settings&, std::string_view);
};

template <auto Setting>
expectation parse_setting(settings& values, std::string_view text) {
    return parse_into(values.*Setting, text);
}

constexpr auto keys = std::to_array<key>({
    {"dc", parse_setting<&settings::local_datacenter>},
    {"protocol", parse_setting<&settings::protocol>},
    {"compression", parse_setting<&settings::compression>},
    {"schema_keyspaces", parse_setting<&settings::schema_keyspaces>},
    {"idempotent", parse_setting<&settings::idempotent>},
    {"consistency", parse_setting<&settings::consistency>},
    {"serial_consistency", parse_setting<&settings::serial_consistency>},
    {"page_size", parse_setting<&settings::page_size>},
    {"timeout", parse_setting<&settings::timeout>},
    {"connect_timeout", parse_setting<&settings::connect_timeout>},
    {"heartbeat_interval", parse_setting<&settings::heartbeat_interval>},
    {"schema_agreement_timeout", parse_setting<&settings::schema_agreement_timeout>},
    {"refresh_interval", parse_setting<&settings::refresh_interval>},
    {"connect_in_background", parse_setting<&settings::connect_in_background>},
    {"retry_budget", parse_setting<&settings::retry_budget>},
    {"connections_per_node", parse_setting<&settings::connections_per_node>},
    {"request_budget", parse_setting<&settings::request_budget>},
    {"max_request_size", parse_setting<&settings::max_request_size>},
    {"requests_per_connection", parse_setting<&settings::requests_per_connection>},
    {"io_threads", parse_setting<&settings::io_threads>},
});

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '%') {
            decoded += text[at];
            continue;
        }
        const std::string_view digits = text.substr(at + 1, 2);
        const auto byte = detail::parse_integer<std::uint8_t>(digits, 16);
        if (!byte || digits.size() != 2)
            refuse("a % must be followed by two hexadecimal digits; write %25 for a % itself");
        decoded += static_cast<char>(*byte);
        at += digits.size();
    }
    return decoded;
}

void apply_setting(settings& values, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    const std::string name = detail::to_lower(detail::trim(assignment.substr(0, equals)));
    const auto* const found = std::ranges::find(keys, name, &key::name);
    if (found == keys.end()) {
        refuse(fmt::format("there is no setting \"{}\"; the settings are {}", name,
                           detail::join(keys, [](const key& each) { return each.name; })));
    }
    if (equals == assignment.npos) refuse(fmt::format("{0} has no value; write {0}=value", name));
    const std::string value = percent_decoded(detail::trim(assignment.substr(equals + 1)));
    if (const expectation wanted = found->parse(values, value)) {
        refuse(fmt::format("{} is \"{}\", but must be {}", name, value, wanted));
    }
}

/// Cuts `text` at the first `separator`, and returns what was behind it.
std::string_view cut(std::string_view& text, char separator) {
    const std::size_t at = text.find(separator);
    if (at == text.npos) return {};
    return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

}  // namespace

config::config(std::string_view connection_string) {
    constexpr std::string_view scheme = "cql://";
    std::string_view rest = detail::trim(connection_string);
    // Checked first, so that no message repeats a password.
    if (rest.find('@') != rest.npos) refuse("it has an @ in it, but cqlpp does not support logins");
    if (detail::to_lower(rest).starts_with("cqls://"))
        refuse("cqls:// asks for TLS, which cqlpp does not support");
    if (!detail::equals_ignoring_case(rest.substr(0, scheme.size()), scheme)) {
        refuse("it must start with cql://, as in cql://127.0.0.1:9042/keyspace");
    }
    rest.remove_prefix(scheme.size());

    for (const std::string_view assignment : detail::split(cut(rest, '?'), '&'))
        apply_setting(values_, assignment);
    const std::vector<std::string_view> path = detail::split(cut(rest, '/'), '/');
    if (path.size() > 1) refuse("only a keyspace can follow the hosts");
    if (!path.empty()) values_.keyspace = percent_decoded(path.front());

    const std::vector<std::string_view> hosts = detail::split(rest, ',');
    values_.contact_points.assign(hosts.begin(), hosts.end());
    [[maybe_unused]] const auto checked = detail::parse_contact_points(values_.contact_points);
}

}  // namespace cql
