#include "server/front/responses.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "protocol/notation.hpp"

namespace cql::server {
namespace {

using protocol::result_kind;
namespace flag = protocol::metadata_flag;

void write_count(byte_buffer& out, std::size_t count) { out.write(static_cast<std::int32_t>(count)); }
void write_kind(byte_buffer& out, result_kind kind) { out.write(static_cast<std::int32_t>(kind)); }

void write_result_metadata(byte_buffer& out, const page_metadata& metadata,
                           const std::optional<blob>& paging_state) {
    const bool skip = metadata.columns.empty() || (metadata.skip && !metadata.new_id);
    out.write((skip ? flag::no_metadata : flag::global_table) | (paging_state ? flag::more_pages : 0) |
              (metadata.new_id ? flag::metadata_changed : 0));
    write_count(out, metadata.columns.size());
    if (paging_state) out.write_cell(*paging_state);
    if (metadata.new_id) out.write_short_bytes(*metadata.new_id);
    if (!skip) write_columns(out, metadata.columns);
}

/// A message may quote any amount of a request, cut anywhere; clients expect a [string] of UTF-8.
void write_message(byte_buffer& out, std::string message) {
    message.resize(std::min<std::size_t>(message.size(), UINT16_MAX));
    if (!is_utf8(message))
        std::ranges::replace_if(message, [](char each) { return (each & 0x80) != 0; }, '?');
    out.write_string(message);
}

void write_progress(byte_buffer& out, const server_details& details) {
    out.write(static_cast<std::uint16_t>(details.consistency));
    out.write(details.received);
    out.write(details.required);
}

void write_failures(byte_buffer& out, const server_details& details, protocol_version version) {
    if (version < protocol_version::v5) {
        return out.write(std::max(details.failed, static_cast<std::int32_t>(details.failures.size())));
    }
    write_count(out, details.failures.size());
    for (const auto& [address, reason] : details.failures) {
        out.write(static_cast<std::uint8_t>(address.bytes().size()));
        out.append(address.bytes());
        out.write(reason);
    }
}

}  // namespace

void write_result(byte_buffer& out, const answer& result, const page_metadata& metadata) {
    if (const auto* rows = std::get_if<page>(&result)) {
        write_kind(out, result_kind::rows);
        write_result_metadata(out, metadata, rows->paging_state);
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
                    const signature& statement, protocol_version version) {
    write_kind(out, result_kind::prepared);
    out.write_short_bytes(id);
    if (version >= protocol_version::v5) out.write_short_bytes(result_metadata_id);
    out.write(statement.markers.empty() ? 0 : flag::global_table);
    write_count(out, statement.markers.size());
    write_count(out, statement.key_markers.size());
    for (const std::uint16_t marker : statement.key_markers) out.write(marker);
    write_columns(out, statement.markers);
    write_result_metadata(out, {statement.results}, std::nullopt);
}

void write_columns(byte_buffer& out, std::span<const column> columns) {
    if (columns.empty()) return;
    out.write_string(columns.front().keyspace);
    out.write_string(columns.front().table);
    for (const column& each : columns) {
        out.write_string(each.name);
        protocol::write_type(out, each.type);
    }
}

void write_error(byte_buffer& out, const server_details& details, protocol_version version,
                 bytes_view statement_id) {
    out.write(details.code);
    write_message(out, details.message);
    // In unsigned arithmetic, because a fault may name any code.
    const auto code = static_cast<errc>(static_cast<std::uint32_t>(details.code) +
                                        static_cast<std::uint32_t>(errc::server_error));
    switch (code) {
        case errc::unavailable:
            out.write(static_cast<std::uint16_t>(details.consistency));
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
        default: break;
    }
}

void write_supported(byte_buffer& out, protocol_version highest) {
    const std::map<std::string_view, std::vector<std::string>> options{
        {"COMPRESSION", {}},
        {"CQL_VERSION", {std::string{cql_version}}},
        {"PROTOCOL_VERSIONS", version_names(highest)},
    };
    out.write(static_cast<std::uint16_t>(options.size()));
    for (const auto& [name, choices] : options) {
        out.write_string(name);
        protocol::write_string_list(out, choices);
    }
}

std::vector<std::string> version_names(protocol_version highest) {
    std::vector<std::string> names;
    for (auto version = static_cast<int>(protocol_version::v4); version <= static_cast<int>(highest);
         ++version) {
        names.push_back(fmt::format("{0}/v{0}", version));
    }
    return names;
}

event::event(std::string_view of_type, std::string_view change, const endpoint& node) : type{of_type} {
    body.write_string(type);
    body.write_string(change);
    protocol::write_endpoint(body, node);
}

event::event(const cql::schema_change& change) : type{schema_change} {
    body.write_string(type);
    protocol::write_schema_change(body, change);
}

}  // namespace cql::server
