#include <algorithm>
#include <numeric>
#include <ostream>

#include <fmt/format.h>

#include <cql/config.hpp>

#include "base/text.hpp"
#include "session/setting_keys.hpp"
#include "session/settings.hpp"

namespace cql {
namespace {

using detail::setting_key;
using detail::setting_keys;
using detail::settings;

[[noreturn]] void refuse(std::string_view why) {
    throw error{errc::bad_config, fmt::format("bad connection string: {}", why)};
}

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

std::string percent_encoded(std::string_view text, std::string_view also = {}) {
    std::string encoded;
    for (const char each : text) {
        const bool is_plain = each > ' ' && !std::string_view{"%&?@#"}.contains(each) && !also.contains(each);
        encoded += is_plain ? std::string{each} : fmt::format("%{:02X}", static_cast<unsigned char>(each));
    }
    return encoded;
}

/// The fewest insertions, deletions and replacements that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char each : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at)
            diagonal = std::exchange(
                row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (each == to[at - 1] ? 0 : 1)}));
    }
    return row.back();
}

std::string key_of(std::string_view assignment) {
    return detail::to_lower(detail::trim(assignment.substr(0, assignment.find('='))));
}

bool is_login_key(std::string_view name) noexcept {
    return name == "user" || name == "username" || name == "password";
}

const setting_key* find_key(std::string_view assignment) {
    const auto found = std::ranges::find(setting_keys(), key_of(assignment), &setting_key::name);
    return found == setting_keys().end() ? nullptr : &*found;
}

[[noreturn]] void refuse_key(std::string_view assignment) {
    constexpr std::size_t longest_shown = 40;
    const std::string name = key_of(assignment).substr(0, longest_shown);
    if (is_login_key(name)) refuse("a login goes before the hosts, as in cql://user:password@host");
    if (name == "tls" || name == "ssl") refuse("TLS is asked for with cqls:// instead of cql://");
    if (name == "keyspace") refuse("the keyspace goes behind the hosts, as in cql://host/keyspace");
    const auto distance = [&](const setting_key& each) {
        if (each.name == "dc" && name.ends_with("datacenter")) return std::size_t{0};
        // A name that is cut short is nearer than its distance says.
        return each.name.starts_with(name) ? 1 : edit_distance(name, each.name);
    };
    refuse(fmt::format("there is no setting \"{}\"; did you mean {}?", name,
                       std::ranges::min(setting_keys(), {}, distance).name));
}

void apply_setting(settings& values, std::string_view assignment, bool follows_secret) {
    const std::size_t equals = assignment.find('=');
    const setting_key* const key = find_key(assignment);
    if (!key && follows_secret)
        refuse("no setting follows the & behind tls_key_password; write %26 for an & in it");
    if (!key) refuse_key(assignment);
    if (equals == assignment.npos) refuse(fmt::format("{0} has no value; write {0}=value", key->name));
    if (key->needs_tls() && !values.tls) refuse(fmt::format("{} needs cqls:// instead of cql://", key->name));
    const std::string value = percent_decoded(detail::trim(assignment.substr(equals + 1)));
    if (const char* const wanted = key->parse(values, value))
        refuse(fmt::format("{} is \"{}\", but must be {}", key->name, value, wanted));
}

/// Cuts `text` at the first `separator`, and returns what was behind it.
std::string_view cut(std::string_view& text, char separator) {
    const std::size_t at = text.find(separator);
    if (at == text.npos) return {};
    return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool has_known_key(std::string_view query) {
    return std::ranges::any_of(
        detail::split(query.substr(0, query.find('?')), '&'),
        [](std::string_view each) { return find_key(each) || is_login_key(key_of(each)); });
}

/// Takes the login from the front. People paste passwords unescaped, so it ends at the last @ before the
/// settings.
std::optional<credentials> take_login(std::string_view& rest) {
    std::size_t settings_start = rest.find('?');
    while (settings_start != rest.npos && !has_known_key(rest.substr(settings_start + 1)))
        settings_start = rest.find('?', settings_start + 1);
    const std::size_t end = rest.substr(0, settings_start).rfind('@');
    if (end == rest.npos) return std::nullopt;
    std::string_view user = std::exchange(rest, rest.substr(end + 1)).substr(0, end);
    const std::string_view password = cut(user, ':');
    return credentials{percent_decoded(user), percent_decoded(password)};
}

}  // namespace

config::config(std::string_view connection_string) {
    std::string_view rest = detail::trim(connection_string);
    const std::size_t scheme_end = rest.find("://");
    const std::string scheme = detail::to_lower(rest.substr(0, scheme_end));
    if (scheme_end == rest.npos || (scheme != "cql" && scheme != "cqls"))
        refuse("it must start with cql:// or cqls://, as in cql://127.0.0.1:9042/keyspace");
    rest.remove_prefix(scheme_end + 3);
    if (scheme == "cqls") values_.tls.emplace();
    values_.credentials = take_login(rest);

    for (bool follows_secret = false;
         const std::string_view assignment : detail::split(cut(rest, '?'), '&')) {
        apply_setting(values_, assignment, follows_secret);
        follows_secret = find_key(assignment)->name == "tls_key_password";
    }
    const std::vector<std::string_view> path = detail::split(cut(rest, '/'), '/');
    if (path.size() > 1) refuse("only a keyspace can follow the hosts");
    if (!path.empty()) values_.keyspace = percent_decoded(path.front());

    const std::vector<std::string_view> hosts = detail::split(rest, ',');
    values_.contact_points.assign(hosts.begin(), hosts.end());
    [[maybe_unused]] const auto checked = detail::parse_contact_points(values_.contact_points);
}

std::string to_string(const config& settings) {
    const detail::settings& values = settings.values();
    std::string text = values.tls ? "cqls://" : "cql://";
    if (values.credentials) text += percent_encoded(values.credentials->user, ":/") + ":***@";
    for (std::string_view separator; const std::string_view host : values.contact_points) {
        // A login does not belong here, and `connect` says so.
        text.append(std::exchange(separator, ",")).append(host.substr(host.rfind('@') + 1));
    }
    if (!values.keyspace.empty()) text += '/' + percent_encoded(values.keyspace, "/");

    const detail::settings defaults{.tls = tls_options{}};
    for (char separator = '?'; const setting_key& key : setting_keys()) {
        if (key.needs_tls() && !values.tls) continue;
        if (const std::string value = key.spell(values); value != key.spell(defaults))
            text += fmt::format("{}{}={}", std::exchange(separator, '&'), key.name, percent_encoded(value));
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const config& settings) { return out << to_string(settings); }

}  // namespace cql
