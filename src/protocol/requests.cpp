#include "protocol/requests.hpp"

#include <array>
#include <utility>

#include "protocol/compression.hpp"
#include "protocol/constants.hpp"
#include "protocol/notation.hpp"

namespace cql::protocol {

std::size_t write_parameters(byte_buffer& out, protocol_version version, const query_parameters& parameters) {
    // SERIAL is what the server assumes.
    const bool names_serial = parameters.serial_consistency != consistency::serial;
    const std::uint32_t flags = (parameters.value_count != 0 ? query_flag::values : 0) |
                                (parameters.skip_metadata ? query_flag::skip_metadata : 0) |
                                (parameters.page_size != 0 ? query_flag::page_size : 0) |
                                (parameters.paging_state.empty() ? 0 : query_flag::paging_state) |
                                (names_serial ? query_flag::serial_consistency : 0) |
                                (parameters.timestamp ? query_flag::timestamp : 0) |
                                (parameters.keyspace.empty() ? 0 : query_flag::keyspace) |
                                (parameters.now_in_seconds ? query_flag::now_in_seconds : 0);

    out.write(std::to_underlying(parameters.consistency));
    version >= protocol_version::v5 ? out.write(flags) : out.write(static_cast<std::uint8_t>(flags));
    if (parameters.value_count != 0) out.write(parameters.value_count);
    const std::size_t values_start = out.size();
    out.append(parameters.values);
    if (parameters.page_size != 0) out.write(parameters.page_size);
    if (!parameters.paging_state.empty()) out.write_cell(parameters.paging_state);
    if (names_serial) out.write(std::to_underlying(parameters.serial_consistency));
    if (parameters.timestamp) out.write(*parameters.timestamp);
    if (!parameters.keyspace.empty()) out.write_string(parameters.keyspace);
    if (parameters.now_in_seconds) out.write(*parameters.now_in_seconds);
    return values_start;
}

void write_startup(byte_buffer& out, compression method, const extensions& wanted) {
    string_map options{{"CQL_VERSION", "3.0.0"}, {"DRIVER_NAME", "cqlpp"}, {"DRIVER_VERSION", CQLPP_VERSION}};
    if (method != compression::none) options.emplace("COMPRESSION", compression_name(method));
    wanted.add_to_startup(options);
    write_string_map(out, options);
}

void write_register(byte_buffer& out) {
    write_string_list(out, std::to_array<std::string>({"TOPOLOGY_CHANGE", "STATUS_CHANGE", "SCHEMA_CHANGE"}));
}

void write_prepare(byte_buffer& out, protocol_version version, std::string_view text,
                   std::string_view keyspace) {
    out.write_long_string(text);
    if (version >= protocol_version::v5) out.write(keyspace.empty() ? 0 : prepare_flag::keyspace);
    if (!keyspace.empty()) out.write_string(keyspace);
}

void write_query(byte_buffer& out, protocol_version version, std::string_view text,
                 const query_parameters& parameters) {
    out.write_long_string(text);
    write_parameters(out, version, parameters);
}

std::size_t write_execute(byte_buffer& out, protocol_version version, bytes_view id,
                          std::optional<bytes_view> metadata_id, const query_parameters& parameters) {
    out.write_short_bytes(id);
    if (metadata_id) out.write_short_bytes(*metadata_id);
    return write_parameters(out, version, parameters);
}

void write_batch_start(byte_buffer& out, std::uint8_t type, std::uint16_t statements) {
    out.write(type);
    out.write(statements);
}

void write_batch_text(byte_buffer& out, std::string_view text) {
    out.write(std::uint8_t{0});  // kind
    out.write_long_string(text);
    out.write(std::uint16_t{0});  // values
}

void write_batch_prepared(byte_buffer& out, bytes_view id, std::uint16_t value_count, bytes_view values) {
    out.write(std::uint8_t{1});  // kind
    out.write_short_bytes(id);
    out.write(value_count);
    out.append(values);
}

}  // namespace cql::protocol
