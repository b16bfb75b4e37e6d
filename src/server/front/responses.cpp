#include "server/front/responses.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error_codes.hpp"
#include "base/text.hpp"
#include "protocol/notation.hpp"
#include "server/front/scylla.hpp"

namespace cql::server {
namespace {

using protocol::result_kind;

void write_count(byte_buffer& out, std::size_t count) { out.write(static_cast<std::int32_t>(count)); }
void write_kind(byte_buffer& out, result_kind kind) { out.write(std::to_underlying(kind)); }

/// Whether the table is named once, and not for each column.
bool share_a_table(std::span<const column> columns) noexcept {
    return !columns.empty() && std::ranges::all_of(columns, [&](const column& each) {
        return each.table == columns.front().table && each.keyspace == columns.front().keyspace;
    });
}

std::uint32_t table_flag(std::span<const column> columns) noexcept {
    return share_a_table(columns) ? protocol::metadata_flag::global_table : 0;
}

void write_result_metadata(byte_buffer& out, const page_metadata& metadata,
                           const std::optional<blob>& paging_state) {
    const bool skip = metadata.columns.empty() || (metadata.skip && !metadata.new_id);
    out.write((skip ? protocol::metadata_flag::no_metadata : table_flag(metadata.columns)) |
              (paging_state ? protocol::metadata_flag::more_pages : 0) |
              (metadata.new_id ? protocol::metadata_flag::metadata_changed : 0));
    write_count(out, metadata.columns.size());
    if (paging_state) out.write_cell(*paging_state);
    if (metadata.new_id) out.write_short_bytes(*metadata.new_id);
    if (!skip) write_columns(out, metadata.columns, metadata.version);
}

/// A message may quote any amount of a request, cut anywhere; clients expect a [string] of UTF-8.
void write_message(byte_buffer& out, std::string message) {
    message.resize(std::min<std::size_t>(message.size(), UINT16_MAX));
    if (!detail::is_utf8(message))
        std::ranges::replace_if(message, [](char each) { return (each & 0x80) != 0; }, '?');
    out.write_string(message);
}

void write_progress(byte_buffer& out, const server_details& details) {
    out.write(std::to_underlying(details.consistency));
    out.write(details.received);
    out.write(details.required);
}

void write_failures(byte_buffer& out, const server_details& details, protocol_version version) {
    if (version < protocol_version::v5) {
        return out.write(std::max(details.failed, static_cast<std::int32_t>(details.failures.size())));
    }
    write_count(out, details.failures.size());
    for (const auto& [address, reason] : details.failures) {
        protocol::write_address(out, address);
        out.write(reason);
    }
}

/// Turns an error that is newer than `version` into what Cassandra sends in its place.
void downgrade(server_details& details, protocol_version version) {
    errc code = detail::from_wire_code(details.code);
    if (version < protocol_version::v5 && code == errc::cas_write_unknown) {
        code = errc::write_timeout;
        details.write_type = "CAS";
    } else if (version < protocol_version::v4) {
        if (code == errc::read_failure) code = errc::read_timeout;
        if (code == errc::write_failure) code = errc::write_timeout;
        if (code == errc::function_failure || code == errc::cdc_write_failure) code = errc::invalid_query;
    }
    if (code != detail::from_wire_code(details.code)) details.code = detail::to_wire_code(code);
}

}  // namespace

std::uint8_t reply::flags(protocol_version version) const noexcept {
    namespace has = protocol::frame_flag;
    std::uint8_t set = trace_id ? has::tracing : 0;
    if (version < protocol_version::v4) return set;
    if (!warnings.empty()) set |= has::warning;
    if (custom_payload && !custom_payload->empty()) set |= has::custom_payload;
    return set;
}

void reply::write(byte_buffer& out, protocol_version version) const {
    const std::uint8_t set = flags(version);
    if (trace_id) out.append(trace_id->bytes);
    if (set & protocol::frame_flag::warning) protocol::write_string_list(out, warnings);
    if (set & protocol::frame_flag::custom_payload) protocol::write_bytes_map(out, *custom_payload);
    out.append(body);
}

void write_result(byte_buffer& out, const answer& result, const page_metadata& metadata) {
    if (const auto* rows = std::get_if<page>(&result)) {
        write_kind(out, result_kind::rows);
        write_result_metadata(
            out, rows->columns.empty() ? metadata : page_metadata{rows->columns, metadata.version},
            rows->paging_state);
        write_count(out, rows->rows);
        out.append(rows->cells.view());
    } else if (const auto* chosen = std::get_if<keyspace_choice>(&result)) {
        write_kind(out, result_kind::set_keyspace);
        out.write_string(chosen->name);
    } else if (const auto* change = std::get_if<schema_change>(&result)) {
        write_kind(out, result_kind::schema_change);
        protocol::write_schema_change(out, *change);
    } else {
        write_kind(out, result_kind::none);
    }
}

void write_prepared(byte_buffer& out, const digest& id, const digest& result_metadata_id,
                    const signature& statement, bool is_conditional, const request& asked) {
    const protocol_version version = asked.version;
    write_kind(out, result_kind::prepared);
    out.write_short_bytes(id);
    if (asked.has_metadata_ids()) out.write_short_bytes(result_metadata_id);
    out.write(table_flag(statement.markers) | (is_conditional ? asked.extensions.conditional_mask : 0));
    write_count(out, statement.markers.size());
    if (version >= protocol_version::v4) {
        write_count(out, statement.key_markers.size());
        for (const std::uint16_t marker : statement.key_markers) out.write(marker);
    }
    write_columns(out, statement.markers, version);
    write_result_metadata(out, {statement.results, version}, std::nullopt);
}

void write_columns(byte_buffer& out, std::span<const column> columns, protocol_version version) {
    const bool named_once = share_a_table(columns);
    for (const column& each : columns) {
        if (!named_once || &each == columns.data()) {
            out.write_string(each.keyspace);
            out.write_string(each.table);
        }
        out.write_string(each.name);
        protocol::write_type(out, each.type, version);
    }
}

void write_error(byte_buffer& out, server_details details, protocol_version version, bytes_view statement_id,
                 const protocol::extensions& agreed) {
    downgrade(details, version);
    if (details.code == detail::to_wire_code(errc::rate_limited) && !agreed.rate_limit_code)
        details.code = detail::to_wire_code(errc::config_error);
    out.write(details.code);
    write_message(out, details.message);
    const errc code = detail::from_wire_code(details.code);
    switch (code) {
        case errc::unavailable:
            out.write(std::to_underlying(details.consistency));
            out.write(details.required);
            out.write(details.alive);
            break;
        case errc::read_timeout:
        case errc::read_failure:
            write_progress(out, details);
            if (code == errc::read_failure) write_failures(out, details, version);
            out.write(static_cast<std::uint8_t>(details.data_present));
            break;
        case errc::write_timeout:
            write_progress(out, details);
            out.write_string(details.write_type);
            if (version >= protocol_version::v5 && details.write_type == "CAS")
                out.write(details.contentions);
            break;
        case errc::write_failure:
            write_progress(out, details);
            write_failures(out, details, version);
            out.write_string(details.write_type);
            break;
        case errc::cas_write_unknown: write_progress(out, details); break;
        case errc::function_failure:
        case errc::already_exists:
            out.write_string(details.keyspace);
            out.write_string(details.name);
            if (code == errc::function_failure) protocol::write_string_list(out, details.argument_types);
            break;
        case errc::unprepared: out.write_short_bytes(statement_id); break;
        case errc::rate_limited:
            out.write(static_cast<std::uint8_t>(details.limited_write));
            out.write(static_cast<std::uint8_t>(details.limited_by_coordinator));
            break;
        default: break;
    }
}

void write_supported(byte_buffer& out, const testing::node_options& node, const protocol::extensions& offer) {
    using strings = std::vector<std::string>;
    protocol::string_multimap options{
        {"COMPRESSION", node.offers_compression ? strings{"snappy", "lz4"} : strings{}},
        {"CQL_VERSION", {std::string{cql_version}}},
        {"PROTOCOL_VERSIONS", version_names(*node.max_protocol)},
    };
    advertise(offer, node.tls.has_value(), options);
    for (const auto& [name, choices] : node.supported) {
        options.erase(name);
        if (!choices.empty()) options.emplace(name, choices);
    }
    out.write(static_cast<std::uint16_t>(options.size()));
    for (const auto& [name, choices] : options) {
        out.write_string(name);
        protocol::write_string_list(out, choices);
    }
}

std::vector<std::string> version_names(protocol_version highest) {
    std::vector<std::string> names;
    for (auto version = static_cast<int>(protocol_version::v3); version <= static_cast<int>(highest);
         ++version) {
        names.push_back(fmt::format("{0}/v{0}", version));
    }
    return names;
}

}  // namespace cql::server
